#pragma once

#include <orrery/core/handle.h>
#include <orrery/core/result.h>
#include <orrery/core/type_key.h>

#include <cstddef>
#include <filesystem>
#include <string>

namespace orrery {

namespace detail {
class LoadJob;
} // namespace detail

/// All that a loader may use of the store. It lasts for the call, and belongs to the loader's thread.
/// Paths are absolute, or relative to the folder of `path()`.
class LoadContext {
public:
    static constexpr std::size_t default_limit = std::size_t{1} << 30;

    explicit LoadContext(detail::LoadJob& job) : job_(job) {}
    LoadContext(const LoadContext&) = delete;
    LoadContext& operator=(const LoadContext&) = delete;

    /// The asset's file. Absolute.
    const std::filesystem::path& path() const;

    /// The bytes of the asset's file, or of another. A change to either reloads the asset. Fails as `read_file` does.
    Result<std::string> read(std::size_t limit = default_limit) const;
    Result<std::string> read(const std::filesystem::path& file, std::size_t limit = default_limit);

    /// Notes a file that the loader reads by other means, so that a change reloads the asset. Returns its absolute
    /// path.
    std::filesystem::path uses_file(const std::filesystem::path& file);

    /// Makes another asset, or a part of a model, a dependency, and returns its handle to store in the result. The
    /// result is ready only once that asset is, and keeps it loaded. Null if the load has been cancelled.
    /// Where loads arrive by rule this waits for the asset's tick, so do the slow work first.
    template <class T>
    Handle<T> request(const std::filesystem::path& file) {
        return Handle<T>(request(file, type_key<T>));
    }

    /// How far the loader has come, from 0 to 1.
    void set_progress(float fraction);

    /// Whether the result will be thrown away. A slow loader should ask now and then, and return any error if so.
    bool cancelled() const;

private:
    std::uint64_t request(const std::filesystem::path& file, TypeKey type);

    detail::LoadJob& job_;
};

} // namespace orrery
