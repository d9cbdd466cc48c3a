#include "replace_file.h"

#include <orrery/core/function_ref.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <optional>
#include <tuple>

namespace orrery::detail {
namespace {

namespace fs = std::filesystem;

using Status = struct stat;

constexpr mode_t default_mode = 0666; // Less the umask.

/// From `errno`.
Error cannot_write(const char* context = "") {
    const int cause = errno;
    return {std::string("cannot be written: ") + context + std::generic_category().message(cause)};
}

class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    ~Descriptor() {
        if (number_ >= 0) close(number_);
    }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(Descriptor&& other) noexcept { return std::swap(number_, other.number_), *this; }

    explicit operator bool() const { return number_ >= 0; }
    int get() const { return number_; }

    bool write_all(std::string_view bytes) const {
        while (!bytes.empty()) {
            const ssize_t written = write(number_, bytes.data(), bytes.size());
            if (written < 0 && errno != EINTR) return false;
            if (written > 0) bytes.remove_prefix(written);
        }
        return true;
    }

    /// Some file systems have nothing to flush, and say so with EINVAL.
    bool flush() const {
        while (fsync(number_) != 0) {
            if (errno != EINTR) return errno == EINVAL;
        }
        return true;
    }

private:
    int number_;
};

/// Puts off Ctrl-C and SIGTERM for as long as it lives, unless the process has another thread that takes them.
class SignalsPutOff {
public:
    SignalsPutOff() {
        sigset_t signals;
        sigemptyset(&signals);
        for (const int signal : {SIGINT, SIGTERM}) sigaddset(&signals, signal);
        pthread_sigmask(SIG_BLOCK, &signals, &before_);
    }
    ~SignalsPutOff() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
    SignalsPutOff(const SignalsPutOff&) = delete;
    SignalsPutOff& operator=(const SignalsPutOff&) = delete;

private:
    sigset_t before_{};
};

/// A new file, which is removed unless it takes the place of another. A call that returns false has set `errno`.
class DraftFile {
public:
    explicit DraftFile(const Descriptor& folder) : folder_(folder.get()) {}
    ~DraftFile() {
        if (!name_.empty()) unlinkat(folder_, name_.c_str(), 0);
    }
    DraftFile(const DraftFile&) = delete;
    DraftFile& operator=(const DraftFile&) = delete;

    bool create([[maybe_unused]] Draft draft, mode_t mode) {
#ifdef O_TMPFILE
        // Without privileges, only /proc can give such a file a name.
        if (draft == Draft::Unnamed && access("/proc/self/fd", X_OK) == 0) {
            file_ = Descriptor(openat(folder_, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
            if (file_) return true;
        }
#endif
        return take_name([&](const char* name) {
            file_ = Descriptor(openat(folder_, name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
            return static_cast<bool>(file_);
        });
    }

    const Descriptor& file() const { return file_; }

    bool replace(const fs::path& target) {
        // A link cannot replace a file, so even an unnamed draft has a name for a moment.
        const std::string self = "/proc/self/fd/" + std::to_string(file_.get());
        const auto link = [&](const char* name) {
            return linkat(AT_FDCWD, self.c_str(), folder_, name, AT_SYMLINK_FOLLOW) == 0;
        };
        if (name_.empty() && !take_name(link)) return false;
        if (renameat(folder_, name_.c_str(), folder_, target.c_str()) != 0) return false;
        name_.clear();
        return true;
    }

private:
    /// The name does not include the target's, which may be as long as a name can be.
    bool take_name(FunctionRef<bool(const char*)> claim) {
        put_off_.emplace(); // A process that ended now would leave the draft behind.
        for (unsigned attempt = 0;; ++attempt) {
            std::string name = ".orrery-" + std::to_string(getpid()) + '-' + std::to_string(attempt) + ".tmp";
            if (claim(name.c_str())) return name_ = std::move(name), true;
            if (errno != EEXIST) return false;
        }
    }

    int folder_;
    Descriptor file_;
    std::string name_;
    std::optional<SignalsPutOff> put_off_;
};

fs::path folder_of(const fs::path& file) {
    return file.has_parent_path() ? file.parent_path() : ".";
}

/// Where a chain of symbolic links ends, whether or not a file is there. None if it leads to an open descriptor, as
/// /dev/stdout does: its holder would not see a file that took the place of the one that it has open.
std::optional<fs::path> follow_links(fs::path path) {
    constexpr int most_links = 40;
    std::error_code error;
    for (int links = 0; links < most_links; ++links) {
        const fs::path target = fs::read_symlink(path, error);
        if (error) break;
        if (fs::canonical(folder_of(path), error).native().starts_with("/proc/")) return std::nullopt;
        path = path.parent_path() / target;
    }
    return path;
}

Result<> write_in_place(const fs::path& path, std::string_view bytes) {
    const Descriptor file(open(path.c_str(), O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC));
    return file && file.write_all(bytes) ? Result<>{} : cannot_write();
}

/// As far as it goes: only root may give a file away, and some file systems have neither owners nor modes.
void copy_access(const Status& old, const Descriptor& file) {
    if (fchown(file.get(), old.st_uid, old.st_gid) != 0)
        std::ignore = fchown(file.get(), static_cast<uid_t>(-1), old.st_gid);
    fchmod(file.get(), old.st_mode & 0777);
}

Result<> write_and_rename(const fs::path& path, const Status* old, std::string_view bytes, Draft draft) {
    const Descriptor folder(open(folder_of(path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!folder) return cannot_write();
    DraftFile next(folder);
    // The old file may be private, so nobody else may open the new one before it has the same permissions.
    if (!next.create(draft, old ? 0600 : default_mode)) return cannot_write("its folder takes no new file: ");
    if (old) copy_access(*old, next.file());
    if (!next.file().write_all(bytes) || !next.file().flush() || !next.replace(path.filename())) return cannot_write();
    if (folder.flush()) return {};
    return Error{"was written, but may not outlast a loss of power: " + std::generic_category().message(errno)};
}

struct Destination {
    std::optional<fs::path> replaced; ///< None for what is written in place.
    std::optional<Status> old;
};

Result<Destination> examine(const fs::path& path) {
    Status old{};
    const bool exists = stat(path.c_str(), &old) == 0;
    if (!exists && (errno != ENOENT || !path.has_filename())) return cannot_write();
    if (exists && S_ISDIR(old.st_mode)) return Error{"cannot be written: it is a folder"};

    const std::optional<fs::path> target = follow_links(path);
    if (!target || (exists && !S_ISREG(old.st_mode))) return Destination{};
    // A rename asks only the folder for permission, and root is never refused.
    if (exists && (old.st_mode & 0222) == 0) return Error{"cannot be written: it is read-only"};
    if (exists && faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) return cannot_write();
    return Destination{target, exists ? std::optional(old) : std::nullopt};
}

} // namespace

Result<> replace_file(const fs::path& path, std::string_view bytes, Draft draft) {
    const Result<Destination> destination = examine(path);
    if (!destination) return destination.error();
    const auto& [replaced, old] = *destination;
    return replaced ? write_and_rename(*replaced, old ? &*old : nullptr, bytes, draft) : write_in_place(path, bytes);
}

Result<> check_replaceable(const fs::path& path) {
    const Result<Destination> destination = examine(path);
    if (!destination) return destination.error();
    const bool open =
        !destination->replaced || faccessat(AT_FDCWD, folder_of(*destination->replaced).c_str(), W_OK, AT_EACCESS) == 0;
    return open ? Result<>{} : cannot_write();
}

} // namespace orrery::detail
