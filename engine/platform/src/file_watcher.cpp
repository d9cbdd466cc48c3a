#include <orrery/platform/detail/file_watcher.h>

#include "os_thread.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <system_error>

namespace orrery::detail {
namespace {

namespace fs = std::filesystem;

using Status = struct stat;

constexpr std::uint32_t name_events = IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO;
// Asked only of a file's own folder, so that writes in busy folders further up wake nobody.
constexpr std::uint32_t content_events = IN_MODIFY | IN_CLOSE_WRITE;

Error cannot_watch(const std::string& what, int cause) {
    return {what + " cannot be watched: " +
            (cause == ENOSPC   ? "too many folders are; raise fs.inotify.max_user_watches"
             : cause == EMFILE ? "too many files or watchers are open; see fs.inotify.max_user_instances"
                               : std::generic_category().message(cause))};
}

std::int64_t nanoseconds_of(const timespec& time) {
    return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

/// A name in a watched folder.
using Step = std::pair<int, std::string>;

/// Lets an event be looked up without allocating: most concern no watched file.
struct StepOrder {
    using is_transparent = void;
    using View = std::pair<int, std::string_view>;

    bool operator()(View first, View second) const { return first < second; }
};

struct WatchedFile {
    fs::path path;
    std::size_t users = 0;
    std::vector<Step> steps; ///< Every name that decides where the path leads, as far as it leads anywhere.
    bool arrives = false;    ///< The last step is the file's own name.
    bool exists = false;
    bool being_written = false;
    bool changed = false;
    std::uint64_t watched_at = 0;
    std::uint64_t touched_at = 0;
};

} // namespace

class FileWatcher::State {
public:
    ~State() {
        if (thread_.joinable()) {
            eventfd_write(stop_, 1);
            thread_.join();
        }
        for (const int descriptor : {events_, stop_}) {
            if (descriptor >= 0) close(descriptor);
        }
    }

    Result<> start() try {
        events_ = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
        if (events_ >= 0) stop_ = eventfd(0, EFD_CLOEXEC);
        if (stop_ < 0) return cannot_watch("files", errno);
        thread_ = std::thread([this] { listen(); });
        name_thread(thread_, "orrery-watcher");
        return {};
    } catch (const std::system_error& error) {
        return cannot_watch("files", error.code().value());
    }

    /// Locks the state, and handles the events that are waiting.
    std::unique_lock<std::mutex> catch_up() {
        std::unique_lock lock(mutex_);
        std::array<char, 4096> buffer;
        for (ssize_t size = 0; (size = read(events_, buffer.data(), buffer.size())) > 0;) {
            for (const char* at = buffer.data(); at < buffer.data() + size;) {
                inotify_event event;
                std::memcpy(&event, at, sizeof event);
                handle(event.wd, event.mask, event.len == 0 ? "" : at + sizeof event);
                at += sizeof event + event.len;
            }
        }
        return lock;
    }

    /// Walks the path as the system would, and watches each folder before looking into it, so that no change slips
    /// between the two.
    Result<> trace(WatchedFile& file) {
        constexpr int most_links = 40;
        std::vector<fs::path> ahead;
        const auto put_ahead = [&](const fs::path& path) {
            std::vector<fs::path> names;
            for (const fs::path& name : path.relative_path()) {
                if (!name.empty() && name != ".") names.push_back(name);
            }
            ahead.insert(ahead.end(), names.rbegin(), names.rend());
        };
        put_ahead(file.path);

        std::vector<Step> steps;
        Result<> outcome;
        file.arrives = file.exists = false;
        fs::path folder = "/";
        for (int links = 0; !ahead.empty() && links <= most_links;) {
            const fs::path name = std::move(ahead.back());
            ahead.pop_back();
            if (name == "..") {
                folder = folder.parent_path();
                continue;
            }
            const bool last = ahead.empty();
            const int number = inotify_add_watch(events_, folder.c_str(),
                                                 name_events | (last ? content_events : 0) | IN_MASK_ADD | IN_ONLYDIR);
            const int cause = errno;
            if (number >= 0) steps.emplace_back(number, name.native());
            // A folder that has just gone will be reported, and one further up may be closed to us without harm.
            if (number < 0 && cause != ENOENT && cause != ENOTDIR && (last || cause != EACCES))
                outcome = cannot_watch(file.path.string() + ':', cause);

            std::error_code error;
            const fs::file_status status = fs::symlink_status(folder / name, error);
            if (is_symlink(status)) {
                const fs::path target = fs::read_symlink(folder / name, error);
                if (target.is_absolute()) folder = "/";
                put_ahead(target);
                ++links;
            } else if (last) {
                file.arrives = number >= 0;
                file.exists = exists(status);
            } else if (is_directory(status)) {
                folder /= name;
            } else {
                break;
            }
        }
        set_steps(file, std::move(steps));
        return outcome;
    }

    void set_steps(WatchedFile& file, std::vector<Step> steps) {
        file.steps.swap(steps);
        for (const Step& step : steps) {
            const auto found = by_step_.find(step);
            if (found != by_step_.end() && found->second.erase(&file) && found->second.empty()) by_step_.erase(found);
        }
        for (const Step& step : file.steps) by_step_[step].insert(&file);
        for (const Step& step : steps) {
            const auto next = by_step_.lower_bound({step.first, ""});
            if (next == by_step_.end() || next->first.first != step.first) inotify_rm_watch(events_, step.first);
        }
    }

    std::map<fs::path, WatchedFile> files;
    std::uint64_t serial = 0;
    // Relaxed: it is a hint, and the mutex orders all that it stands for.
    std::atomic<bool> any_changes = false;

private:
    void listen() {
        std::array<pollfd, 2> sources{{{.fd = events_, .events = POLLIN}, {.fd = stop_, .events = POLLIN}}};
        while (sources[1].revents == 0) {
            if (poll(sources.data(), sources.size(), -1) > 0) catch_up();
        }
    }

    void handle(int folder, std::uint32_t mask, const char* name) {
        if (mask & IN_Q_OVERFLOW) {
            for (auto& [path, file] : files) std::ignore = trace(file), touch(file, true);
            return;
        }
        const auto found = by_step_.find(StepOrder::View(folder, name));
        if (found == by_step_.end()) return;
        // Copies, because tracing changes the map.
        const Step step(folder, name);
        for (WatchedFile* const file : std::vector(found->second.begin(), found->second.end())) {
            if (mask & name_events) {
                renamed(*file, step, mask);
            } else if (file->arrives && file->steps.back() == step) {
                // Opening a file for writing and closing it again changes nothing.
                if (mask & IN_MODIFY || file->being_written) touch(*file, !(mask & IN_MODIFY));
            }
        }
    }

    /// A name on the way to the file has come or gone.
    void renamed(WatchedFile& file, const Step& step, std::uint32_t mask) {
        const bool existed = file.exists;
        std::ignore = trace(file);
        if (!existed && !file.exists) return;
        Status status{};
        if (!file.exists || stat(file.path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return touch(file, true);
        // Whoever created the file will close it, unless it is a new link to an old one.
        if (file.arrives && file.steps.back() == step) return touch(file, !(mask & IN_CREATE) || status.st_nlink > 1);
        // In a new folder, the file's creation may have gone unseen. If it is still empty, its writes are yet to come.
        touch(file, status.st_size > 0);
    }

    void touch(WatchedFile& file, bool complete) {
        file.touched_at = ++serial;
        file.being_written = !complete;
        file.changed = complete;
        if (complete) any_changes.store(true, std::memory_order_relaxed);
    }

    std::mutex mutex_;
    std::map<Step, std::set<WatchedFile*>, StepOrder> by_step_;
    int events_ = -1;
    int stop_ = -1;
    std::thread thread_;
};

Result<std::unique_ptr<FileWatcher>> FileWatcher::create() {
    auto state = std::make_unique<State>();
    if (const Result<> started = state->start(); !started) return started.error();
    return std::unique_ptr<FileWatcher>(new FileWatcher(std::move(state)));
}

FileWatcher::FileWatcher(std::unique_ptr<State> state) : state_(std::move(state)) {}

FileWatcher::~FileWatcher() = default;

Result<> FileWatcher::watch(const fs::path& file) {
    ORRERY_CHECK(file.is_absolute(), "watch a file by its absolute path, not as " + file.string());
    const auto lock = state_->catch_up();
    WatchedFile& watched = state_->files[file];
    if (watched.users++ == 0) {
        watched.path = file;
        watched.watched_at = ++state_->serial;
    }
    return state_->trace(watched);
}

void FileWatcher::unwatch(const fs::path& file) {
    const auto lock = state_->catch_up();
    const auto found = state_->files.find(file);
    if (found == state_->files.end() || --found->second.users > 0) return;
    state_->set_steps(found->second, {});
    state_->files.erase(found);
}

bool FileWatcher::any_changes() const {
    return state_->any_changes.load(std::memory_order_relaxed);
}

std::vector<fs::path> FileWatcher::take_changes() {
    const auto lock = state_->catch_up();
    std::vector<fs::path> changes;
    for (auto& [path, file] : state_->files) {
        if (std::exchange(file.changed, false)) changes.push_back(path);
    }
    state_->any_changes.store(false, std::memory_order_relaxed);
    return changes;
}

FileWatcher::Moment FileWatcher::now() {
    const auto lock = state_->catch_up();
    timespec time{};
    clock_gettime(CLOCK_REALTIME_COARSE, &time);
    return {state_->serial, nanoseconds_of(time)};
}

bool FileWatcher::touched_since(const fs::path& file, Moment moment) {
    const auto lock = state_->catch_up();
    const auto found = state_->files.find(file);
    if (found == state_->files.end()) return false;
    if (found->second.touched_at > moment.serial) return true;
    if (found->second.watched_at <= moment.serial) return false;
    // Only the file's stamp can tell. One from after now comes from another machine's clock, and tells nothing.
    Status status{};
    timespec time{};
    if (stat(file.c_str(), &status) != 0 || clock_gettime(CLOCK_REALTIME, &time) != 0) return false;
    const std::int64_t stamp = nanoseconds_of(status.st_ctim);
    return stamp >= moment.nanoseconds && stamp <= nanoseconds_of(time);
}

bool FileWatcher::being_written(const fs::path& file) {
    const auto lock = state_->catch_up();
    const auto found = state_->files.find(file);
    return found != state_->files.end() && found->second.being_written;
}

} // namespace orrery::detail
