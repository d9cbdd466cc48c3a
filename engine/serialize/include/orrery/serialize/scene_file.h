#pragma once

#include <orrery/core/result.h>
#include <orrery/reflect/schema.h>
#include <orrery/serialize/limits.h>
#include <orrery/serialize/moment.h>

#include <filesystem>
#include <optional>

namespace orrery {

namespace detail {
struct SceneData;
}

struct SaveOptions {
    /// Compresses the binary form with zstd. The text form is never compressed.
    bool compress = false;
};

/// The contents of a scene or a save, read and checked but not yet in a world. It is immutable and cheap to copy,
/// and any thread may read, use or write one. It knows no world, so its paths start from the working folder.
class SceneFile {
public:
    /// Reads either form, whatever the file is called. `schemas` stand in for those that a hand-written text leaves
    /// out; they need not know the file's types. The error names the file, the place and the cause.
    static Result<SceneFile> read(const std::filesystem::path& path, const SchemaTable& schemas,
                                  const SceneLimits& limits = {});

    /// The same for bytes that came from `path`, or that are to count as if they had.
    static Result<SceneFile> parse(const std::filesystem::path& path, std::string bytes, const SchemaTable& schemas,
                                   const SceneLimits& limits = {});

    /// Writes the text form if the name ends in ".json", and else the binary form. Asset paths are made relative to
    /// the new place. The file is replaced whole or not at all, and is on the disk when this returns.
    Result<> write(const std::filesystem::path& path, const SaveOptions& options = {}) const;

    /// For the engine. Fails if writing a scene there would destroy another kind of file, such as the `.bin` buffer of
    /// a glTF model.
    static Result<> check_output(const std::filesystem::path& path, const SchemaTable& schemas);

    /// Absolute.
    const std::filesystem::path& path() const { return path_; }
    std::size_t entity_count() const;

    /// Set if this is a save, which holds the whole state of a simulation.
    std::optional<SavedMoment> moment() const;

    /// What was wrong without stopping the file from being read, such as a misspelt name.
    const std::vector<std::string>& warnings() const { return warnings_; }

    /// For the engine.
    SceneFile(detail::SceneData data, std::filesystem::path path, std::vector<std::string> warnings = {});
    const detail::SceneData& data() const { return *data_; }

private:
    std::shared_ptr<const detail::SceneData> data_;
    std::filesystem::path path_;
    std::vector<std::string> warnings_;
};

} // namespace orrery
