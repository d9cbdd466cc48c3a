#pragma once

#include <orrery/core/result.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <vector>

namespace orrery::detail {

/// Reports files once a change to them is complete: closed after writing, renamed into place, or gone. It follows the
/// path, not the file, so neither needs to exist yet, and any folder or link on the way may be replaced.
/// It has one thread of its own, which sleeps between events. Any thread may call it. Paths are absolute.
class FileWatcher {
public:
    /// A point in the order of changes.
    struct Moment {
        std::uint64_t serial = 0;
        std::int64_t nanoseconds = 0; ///< By the clock that stamps files.
    };

    /// Fails if the system has no means of watching, or none left.
    static Result<std::unique_ptr<FileWatcher>> create();
    ~FileWatcher();
    FileWatcher(const FileWatcher&) = delete;
    FileWatcher& operator=(const FileWatcher&) = delete;

    /// Calls are counted, also those that fail: each needs its own `unwatch`. Fails if the system refuses to watch the
    /// file's folder. The error starts with the path.
    Result<> watch(const std::filesystem::path& file);
    void unwatch(const std::filesystem::path& file);

    /// Whether `take_changes` may have something. One atomic load, which can lag behind the files for a moment.
    bool any_changes() const;

    // These first catch up with all that has happened to the files.

    /// Each file once, in order of path. One that is being written again waits until that is done. If the system has
    /// dropped events, every file is listed.
    std::vector<std::filesystem::path> take_changes();

    Moment now();

    /// Whether a watched file may have changed since then, even in part, and even before it was watched.
    bool touched_since(const std::filesystem::path& file, Moment moment);

    /// Whether a watched file has been written to and not closed since.
    bool being_written(const std::filesystem::path& file);

private:
    class State;

    explicit FileWatcher(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

} // namespace orrery::detail
