#include "system_fonts.h"

#include <orrery/platform/file.h>

#include <dlfcn.h>

#include <span>

namespace orrery::editor {

/// The system's library, opened as the program runs, so that the build does not need it. Its objects are opaque.
class SystemFonts::Fontconfig {
public:
    // The library is never unloaded, since it keeps caches for the whole process.
    explicit Fontconfig(const char* name) : library_(dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)) {
        if (!complete_) return;
        config_ = load_config_();
        void* const pattern = config_ ? parse_name_("sans-serif") : nullptr;
        if (!pattern) return;
        substitute_(config_, pattern, 0);
        substitute_defaults_(pattern);
        int result = 0;
        // Not trimmed: a font that adds no characters is still needed where a better one cannot be read.
        fonts_ = sort_(config_, pattern, 0, nullptr, &result);
        destroy_pattern_(pattern);
    }

    ~Fontconfig() {
        if (fonts_) destroy_fonts_(fonts_);
        if (config_) destroy_config_(config_);
        if (library_) dlclose(library_);
    }

    Fontconfig(const Fontconfig&) = delete;
    Fontconfig& operator=(const Fontconfig&) = delete;

    std::vector<Candidate> candidates() const {
        std::vector<Candidate> found;
        if (!fonts_) return found;
        for (const void* const font : std::span(fonts_->fonts, fonts_->count)) {
            const char* file = nullptr;
            const void* characters = nullptr;
            int index = 0;
            if (get_string_(font, "file", 0, &file) != 0 || get_characters_(font, "charset", 0, &characters) != 0)
                continue;
            get_integer_(font, "index", 0, &index);
            // The upper half names an instance of a variable font.
            found.push_back({file, static_cast<std::uint32_t>(index) & 0xFFFF, characters});
        }
        return found;
    }

    bool has(const void* characters, char32_t character) const { return has_character_(characters, character) != 0; }

private:
    struct FontSet {
        int count;
        int capacity;
        void** fonts;
    };

    template <class Function>
    Function* find(const char* name) {
        void* const address = library_ ? dlsym(library_, name) : nullptr;
        complete_ = complete_ && address;
        return reinterpret_cast<Function*>(address);
    }

    template <class Value>
    using Getter = int(const void* pattern, const char* property, int position, Value* value);
    using Sort = FontSet*(void* config, void* pattern, int trim, void** characters, int* result);

    void* library_;
    bool complete_ = true;
    void* (*load_config_)() = find<void*()>("FcInitLoadConfigAndFonts");
    void* (*parse_name_)(const char*) = find<void*(const char*)>("FcNameParse");
    int (*substitute_)(void*, void*, int) = find<int(void*, void*, int)>("FcConfigSubstitute");
    void (*substitute_defaults_)(void*) = find<void(void*)>("FcDefaultSubstitute");
    Sort* sort_ = find<Sort>("FcFontSort");
    Getter<const char*>* get_string_ = find<Getter<const char*>>("FcPatternGetString");
    Getter<int>* get_integer_ = find<Getter<int>>("FcPatternGetInteger");
    Getter<const void*>* get_characters_ = find<Getter<const void*>>("FcPatternGetCharSet");
    int (*has_character_)(const void*, std::uint32_t) = find<int(const void*, std::uint32_t)>("FcCharSetHasChar");
    void (*destroy_pattern_)(void*) = find<void(void*)>("FcPatternDestroy");
    void (*destroy_fonts_)(FontSet*) = find<void(FontSet*)>("FcFontSetDestroy");
    void (*destroy_config_)(void*) = find<void(void*)>("FcConfigDestroy");
    void* config_ = nullptr;
    FontSet* fonts_ = nullptr;
};

// Where Debian, Fedora and Arch put the common ones.
std::vector<std::filesystem::path> FontSearch::usual_files() {
    std::vector<std::filesystem::path> paths;
    for (const char* const file :
         {"truetype/dejavu/DejaVuSans.ttf", "dejavu-sans-fonts/DejaVuSans.ttf", "TTF/DejaVuSans.ttf",
          "truetype/noto/NotoSans-Regular.ttf", "google-noto/NotoSans-Regular.ttf", "noto/NotoSans-Regular.ttf",
          "truetype/liberation/LiberationSans-Regular.ttf", "liberation/LiberationSans-Regular.ttf",
          "truetype/wqy/wqy-microhei.ttc", "wenquanyi/wqy-microhei/wqy-microhei.ttc",
          "opentype/noto/NotoSansCJK-Regular.ttc", "google-noto-sans-cjk-fonts/NotoSansCJK-Regular.ttc",
          "noto-cjk/NotoSansCJK-Regular.ttc", "truetype/droid/DroidSansFallbackFull.ttf"})
        paths.push_back(std::filesystem::path("/usr/share/fonts") / file);
    return paths;
}

SystemFonts::SystemFonts(const FontSearch& search)
    : fontconfig_(std::make_unique<Fontconfig>(search.fontconfig)), candidates_(fontconfig_->candidates()) {
    if (!candidates_.empty()) return;
    for (const std::filesystem::path& file : search.files) candidates_.push_back({file});
}

SystemFonts::~SystemFonts() = default;

std::optional<FontFace> SystemFonts::take(char32_t character) {
    constexpr std::size_t max_bytes = std::size_t{256} << 20;
    for (Candidate& wanted : candidates_) {
        if (wanted.taken || (wanted.characters && !fontconfig_->has(wanted.characters, character))) continue;
        // A variable font is listed once for each instance.
        for (Candidate& other : candidates_) other.taken |= other.index == wanted.index && other.file == wanted.file;
        Result<std::string> bytes = read_file(wanted.file, max_bytes);
        if (!bytes) continue;
        if (Result<FontFace> face = FontFace::parse(*std::move(bytes), wanted.index)) return *std::move(face);
    }
    return std::nullopt;
}

} // namespace orrery::editor
