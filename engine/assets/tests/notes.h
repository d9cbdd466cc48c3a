#pragma once

#include "gltf_fixture.h"

#include <orrery/testing/results.h>

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <sstream>
#include <thread>

namespace orrery::testing {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// An asset of words. ">b" needs the note b, "<b" takes in the file b, and "fail" and "throw" do just that.
struct Note {
    std::string text;
    std::vector<Handle<Note>> needs;
};

/// Counts the runs of the loader for each file, and holds them up where a test wants.
class Turnstile {
public:
    void close(const std::string& name) {
        const std::scoped_lock lock(mutex_);
        closed_.insert(name);
    }

    void open(const std::string& name) {
        const std::scoped_lock lock(mutex_);
        closed_.erase(name);
    }

    /// Returns once the file is open or its load cancelled.
    void pass(const LoadContext& context) {
        const std::string name = context.path().filename();
        std::unique_lock lock(mutex_);
        ++runs_[name];
        entered_.notify_all();
        while (closed_.contains(name) && !context.cancelled()) {
            lock.unlock();
            std::this_thread::yield();
            lock.lock();
        }
        if (context.cancelled()) ++cancellations_;
    }

    void await_runs(const std::string& name, int count) {
        std::unique_lock lock(mutex_);
        entered_.wait(lock, [&] { return runs_[name] >= count; });
    }

    int runs(const std::string& name) {
        const std::scoped_lock lock(mutex_);
        return runs_[name];
    }

    int cancellations() {
        const std::scoped_lock lock(mutex_);
        return cancellations_;
    }

private:
    std::mutex mutex_;
    std::condition_variable entered_;
    std::set<std::string> closed_;
    std::map<std::string, int> runs_;
    int cancellations_ = 0;
};

inline Result<Note> read_note(LoadContext& context, Turnstile& turnstile) {
    const Result<std::string> bytes = context.read();
    context.set_progress(0.5F);
    turnstile.pass(context);
    if (!bytes) return bytes.error();
    Note note;
    std::istringstream words(*bytes);
    for (std::string word; words >> word;) {
        if (word == "fail") return Error{"says fail"};
        if (word == "throw") throw std::runtime_error("says throw");
        if (word[0] == '>') {
            note.needs.push_back(context.request<Note>(word.substr(1)));
            continue;
        }
        const Result<std::string> text = word[0] == '<' ? context.read(word.substr(1)) : word;
        if (!text) return text.error();
        note.text += *text;
    }
    return note;
}

class NotesTest : public ::testing::Test {
protected:
    using Changes = std::vector<std::string>;

    NotesTest() { teach(assets); }

    void teach(Assets& store) {
        store.set_loader<Note>([this](LoadContext& context) { return read_note(context, turnstile); });
    }

    void write(const std::map<std::string, std::string>& files) const {
        for (const auto& [name, text] : files) folder.write(name, text);
    }

    /// The changes of the next tick, such as "Loaded a".
    Changes tick() {
        constexpr const char* kinds[] = {"Loaded ", "Failed ", "Reloaded ", "ReloadFailed ", "Unloaded "};
        Changes changes;
        for (const AssetChanged& change : assets.advance(next_tick++)) {
            if (assets.state(change.bits) != LoadState::Absent) names_[change.bits] = assets.name(change.bits);
            changes.push_back(kinds[static_cast<int>(change.kind)] + names_[change.bits]);
        }
        return changes;
    }

    /// The changes of enough ticks for all that is under way, with the threads let finish before each.
    Changes settle() {
        Changes changes;
        for (int round = 0; round < 12; ++round) {
            assets.wait_for_io();
            for (std::string& change : tick()) changes.push_back(std::move(change));
        }
        return changes;
    }

    AssetHold<Note> request(const std::string& name) {
        AssetHold<Note> hold = assets.request<Note>(name);
        names_[hold.bits()] = name;
        return hold;
    }

    std::string text(Handle<Note> handle) const { return assets.get(handle) ? assets.get(handle)->text : "(null)"; }

    TemporaryFolder folder;
    Turnstile turnstile;
    Assets assets{folder.path()};
    std::uint64_t next_tick = 1;

private:
    std::map<std::uint64_t, std::string> names_;
};

} // namespace orrery::testing
