#include "fonts.h"

#include "system_fonts.h"

#include <imgui.h>
#include <imgui_internal.h>

#include <cstring>
#include <set>
#include <utility>

namespace orrery::editor {
namespace {

/// A source without glyphs. ImGui asks it for each character that the sources before it lack, once for each size.
struct MissingGlyphs : ImFontLoader {
    MissingGlyphs() {
        Name = "missing glyphs";
        FontBakedLoadGlyph = [](ImFontAtlas*, ImFontConfig* source, ImFontBaked*, void*, ImWchar character,
                                ImFontGlyph*, float*) {
            constexpr ImWchar past_controls = 0xA0;
            if (character >= past_controls)
                static_cast<const MissingGlyphs*>(source->FontLoader)->asked.insert(character);
            return false;
        };
    }

    mutable std::set<ImWchar> asked; // ImGui holds its loaders as const.
};

ImFont* add_font_face(ImFontAtlas& atlas, const FontFace& face, float size) {
    ImFontConfig config;
    config.FontData = std::memcpy(IM_ALLOC(face.bytes.size()), face.bytes.data(), face.bytes.size());
    config.FontDataSize = static_cast<int>(face.bytes.size());
    config.FontNo = face.index;
    config.SizePixels = size;
    config.MergeMode = !atlas.Fonts.empty();
    return atlas.AddFont(&config);
}

} // namespace

struct Fonts::State {
    explicit State(const FontSearch& search) : system(search) {}

    /// Returns whether that has added a font.
    bool provide(ImWchar character) {
        bool added = false;
        while (!font->IsGlyphInFont(character)) {
            const std::optional<FontFace> face = system.take(character);
            if (!face) break;
            // Fonts differ in how much room they leave around their letters, so it is the ems that must match.
            added |= add_font_face(atlas, *face, em * face->height_in_ems) != nullptr;
        }
        return added;
    }

    SystemFonts system;
    MissingGlyphs missing;
    ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
    ImFont* font = nullptr;
    float em = 0; ///< In pixels.
};

Fonts::Fonts() : Fonts(FontSearch{}) {}

Fonts::Fonts(const FontSearch& search) : state_(std::make_unique<State>(search)) {
    constexpr float system_size = 15;
    State& state = *state_;
    if (const std::optional<FontFace> face = state.system.take('a')) {
        state.font = add_font_face(state.atlas, *face, system_size);
        state.em = system_size / face->height_in_ems;
    }
    if (!state.font) {
        state.font = state.atlas.AddFontDefault();
        state.em = state.font->LegacySize;
    }
    ImGui::GetStyle().FontSizeBase = state.font->LegacySize;

    ImFontConfig listener;
    listener.MergeMode = true;
    listener.FontLoader = &state.missing;
    state.atlas.AddFont(&listener);
}

Fonts::~Fonts() = default;

void Fonts::update() {
    bool added = false;
    for (const ImWchar character : std::exchange(state_->missing.asked, {})) added |= state_->provide(character);
    // Each size remembers which characters it did not find.
    if (added) ImFontAtlasFontDiscardBakes(&state_->atlas, state_->font, 0);
}

} // namespace orrery::editor
