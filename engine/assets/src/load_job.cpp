#include "load_job.h"

#include <orrery/assets/detail/asset_access.h>
#include <orrery/platform/detail/zone.h>
#include <orrery/platform/file.h>

#include <algorithm>
#include <new>
#include <system_error>

namespace orrery {

namespace fs = std::filesystem;

namespace detail {
namespace {

bool climbs(const fs::path& path) {
    return std::ranges::any_of(path, [](const fs::path& step) { return step == ".."; });
}

/// The path from the root, in one spelling. Links below the root are not followed: where they lead differs from one
/// machine to the next, and a name must not.
fs::path path_from_root(const fs::path& root, const fs::path& path) {
    const fs::path file = root / path;
    if (fs::path plain = file.lexically_normal().lexically_relative(root); !climbs(path) && !climbs(plain))
        return plain;
    // Only the file system knows where ".." leads after a link, or whether a path from outside comes back in.
    std::error_code error;
    const fs::path folder = fs::weakly_canonical(file.parent_path(), error);
    return (error ? file : folder / file.filename()).lexically_normal().lexically_relative(root);
}

Result<> check_finished(const fs::path& file) {
    std::error_code error;
    if (file_size(file, error) == 0) return Error{file.string() + ": is empty, and so taken to be unfinished"};
    return error ? Error{file.string() + ": cannot be read: " + error.message()} : Result<>{};
}

} // namespace

Target target_of(const fs::path& root, const fs::path& path, TypeKey type) {
    const auto [file, part] = split_asset_path(path.native());
    const fs::path relative = path_from_root(root, file);
    return {(root / relative).lexically_normal(), relative.generic_string(), std::string(part), type};
}

Error out_of_memory(const fs::path& file) {
    return {file.string() + ": is too large: it does not fit in memory"};
}

std::uint64_t HandleTable::claim(const std::string& name, TypeKey type) {
    const std::scoped_lock lock(mutex_);
    const auto named = names_.try_emplace({name, type}, Handle<Claimed>{}.bits()).first;
    if (!Handle<Claimed>(named->second)) named->second = slots_.insert({named}).bits();
    ++slots_.find(Handle<Claimed>(named->second))->claims;
    return named->second;
}

void HandleTable::release(std::uint64_t bits) {
    const std::scoped_lock lock(mutex_);
    Claimed& claimed = *slots_.find(Handle<Claimed>(bits));
    if (--claimed.claims > 0) return;
    names_.erase(claimed.name);
    slots_.erase(Handle<Claimed>(bits));
}

void LoadJob::release_claims() {
    for (const Dependency& dependency : dependencies) handles_.release(dependency.bits);
    dependencies.clear();
}

void LoadJob::run() {
    ORRERY_NAMED_ZONE(order.file.filename());
    try {
        Result<> outcome = read();
        // Afterwards, because the new version may do without a file that has gone, and because a file is empty for a
        // moment before the watcher hears that it was truncated.
        for (const fs::path& file : order.triggers) {
            if (outcome && (file == order.file || std::ranges::count(files, file) > 0)) outcome = check_finished(file);
        }
        if (!outcome) error = outcome.error();
    } catch (const std::bad_alloc&) {
        error = out_of_memory(order.file);
    } catch (...) {
        error = Error{"its loader threw: " + describe_exception(std::current_exception())};
    }
    if (error && !error->message.starts_with(order.file.native())) error->message.insert(0, order.file.string() + ": ");
}

Result<> LoadJob::read() {
    if (order.loader) {
        LoadContext context(*this);
        Result<OwnedAsset> loaded = (*order.loader)(context);
        if (!loaded) return loaded.error();
        value = *std::move(loaded);
        return {};
    }
    Result<ModelContents> contents = read_model(order.file, order.limits, &files);
    if (!contents) return contents.error();
    model = *std::move(contents);
    return {};
}

IoThreads::~IoThreads() {
    {
        const std::scoped_lock lock(mutex_);
        stopping_ = true;
    }
    work_came_.notify_all();
    for (std::thread& thread : threads_) thread.join();
}

void IoThreads::submit(std::shared_ptr<LoadJob> job) {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(std::move(job));
    if (threads_.size() < std::min(busy_ + queue_.size(), most_threads)) {
        try {
            threads_.emplace_back([this] { work(); });
        } catch (const std::system_error&) {
            if (threads_.empty()) throw;
        }
    }
    work_came_.notify_one();
}

void IoThreads::cancel(LoadJob& job) {
    const std::scoped_lock lock(mutex_);
    job.cancelled_.store(true, std::memory_order_relaxed);
    job.started_ = true; // So that nobody begins it.
    if (std::erase(without_turn_, &job) > 0) job_changed_.notify_all();
}

void IoThreads::finish(LoadJob& job) {
    std::unique_lock lock(mutex_);
    job.awaited_ = true;
    if (!job.started_) return run(job, lock);
    if (std::erase(without_turn_, &job) > 0) job_changed_.notify_all();
    job_changed_.wait(lock, [&] { return job.done(); });
}

void IoThreads::wait_for_turn(LoadJob& job) {
    std::unique_lock lock(mutex_);
    const auto has_turn = [&] { return job.awaited_ || job.cancelled_.load(std::memory_order_relaxed); };
    if (has_turn()) return;
    without_turn_.push_back(&job);
    job_changed_.notify_all();
    job_changed_.wait(lock, has_turn);
}

void IoThreads::wait_until_idle() {
    std::unique_lock lock(mutex_);
    job_changed_.wait(lock,
                      [&] { return busy_ == without_turn_.size() && (queue_.empty() || busy_ == threads_.size()); });
}

void IoThreads::work() {
    std::unique_lock lock(mutex_);
    while (true) {
        work_came_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
        if (stopping_) return;
        std::shared_ptr<LoadJob> job = std::move(queue_.front());
        queue_.pop_front();
        ++busy_;
        if (!job->started_) run(*job, lock);
        // A cancelled job's results end here, and that can take long.
        lock.unlock();
        job.reset();
        lock.lock();
        --busy_;
        job_changed_.notify_all();
    }
}

void IoThreads::run(LoadJob& job, std::unique_lock<std::mutex>& lock) {
    job.started_ = true;
    lock.unlock();
    job.run();
    lock.lock();
    job.done_.store(true, std::memory_order_release);
}

} // namespace detail

const fs::path& LoadContext::path() const {
    return job_.order.file;
}

Result<std::string> LoadContext::read(std::size_t limit) const {
    return read_file(path(), limit);
}

Result<std::string> LoadContext::read(const fs::path& file, std::size_t limit) {
    return read_file(uses_file(file), limit);
}

fs::path LoadContext::uses_file(const fs::path& file) {
    return job_.files.emplace_back(path().parent_path() / file);
}

std::uint64_t LoadContext::request(const fs::path& file, TypeKey type) {
    detail::Target target = detail::target_of(job_.order.root, path().parent_path() / file, type);
    if (job_.order.by_rule) job_.threads_.wait_for_turn(job_);
    if (cancelled()) return Handle<void>{}.bits();
    const std::uint64_t bits = job_.handles_.claim(target.name + target.part, type);
    job_.dependencies.push_back({std::move(target), bits});
    return bits;
}

void LoadContext::set_progress(float fraction) {
    job_.progress_.store(fraction > 0 ? std::min(fraction, 1.0F) : 0, std::memory_order_relaxed);
}

bool LoadContext::cancelled() const {
    return job_.cancelled_.load(std::memory_order_relaxed);
}

} // namespace orrery
