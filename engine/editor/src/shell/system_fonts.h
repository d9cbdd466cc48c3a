#pragma once

#include <orrery/core/result.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace orrery::editor {

/// A TrueType or OpenType font that ImGui's rasteriser can read.
struct FontFace {
    /// Takes face `index` of a collection, or the only one of another file. The rasteriser trusts what it is given,
    /// so this fails on bitmaps, CFF2, an unknown character map, and tables that are cut short or damaged.
    static Result<FontFace> parse(std::string bytes, std::uint32_t index = 0);

    std::string bytes; ///< The whole file.
    std::uint32_t index = 0;
    /// From ascender to descender, which is what ImGui calls a font's size.
    float height_in_ems = 1;
};

/// Where the system's fonts are looked for.
struct FontSearch {
    const char* fontconfig = "libfontconfig.so.1";
    /// Tried in order if that library is missing or knows no font.
    std::vector<std::filesystem::path> files = usual_files();

    static std::vector<std::filesystem::path> usual_files();
};

/// The system's fonts, from the best match for "sans-serif" in the user's language to the worst.
class SystemFonts {
public:
    explicit SystemFonts(const FontSearch& search = {});
    ~SystemFonts();
    SystemFonts(const SystemFonts&) = delete;
    SystemFonts& operator=(const SystemFonts&) = delete;

    /// The best readable font that has the character and has not been taken yet. Without fontconfig it is not known
    /// what a font has, so ask again if this one lacks it.
    std::optional<FontFace> take(char32_t character);

private:
    class Fontconfig;

    struct Candidate {
        std::filesystem::path file;
        std::uint32_t index = 0;
        const void* characters = nullptr; ///< Fontconfig's set of them.
        bool taken = false;
    };

    std::unique_ptr<Fontconfig> fontconfig_;
    std::vector<Candidate> candidates_;
};

} // namespace orrery::editor
