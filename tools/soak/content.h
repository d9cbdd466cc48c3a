#pragma once

#include <orrery/core/random.h>
#include <orrery/core/result.h>

#include <filesystem>
#include <string>

namespace soak {

/// The game's files, in a temporary folder that goes with this object.
class Content {
public:
    static constexpr std::uint32_t guest_models = 6;
    static constexpr int cells_long = 12;
    static constexpr float cell_size = 16;

    Content() = default;
    ~Content();
    Content(const Content&) = delete;
    Content& operator=(const Content&) = delete;

    /// Makes the folder and the first edition of each file.
    orrery::Result<> create();

    const std::filesystem::path& folder() const { return folder_; }
    static std::string guest_model(std::uint32_t number);

    enum class File : std::uint8_t { Model, Guest, Prefab, Script };

    /// Writes a new edition of a file, in place or by renaming another over it, as editors do.
    orrery::Result<> revise(File file, orrery::RandomStream& random);
    /// Leaves a file unreadable until its next edition.
    orrery::Result<> damage(File file);

private:
    orrery::Result<> write(const std::string& name, const std::string& text, bool by_renaming = false) const;
    orrery::Result<> write_land() const;

    std::filesystem::path folder_;
    std::uint32_t edition_ = 0;
};

} // namespace soak
