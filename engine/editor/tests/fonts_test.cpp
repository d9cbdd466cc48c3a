#include "shell/fonts.h"
#include "shell/system_fonts.h"

#include <orrery/platform/file.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>
#include <imgui.h>

#include <array>

namespace orrery::editor {
namespace {

using ::testing::HasSubstr;
using testing::succeeds;

constexpr const char* no_fontconfig = "/nonexistent/libfontconfig.so.1";
constexpr const char* dejavu = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf";
constexpr const char* microhei = "/usr/share/fonts/truetype/wqy/wqy-microhei.ttc";

/// ImGui alone, with the editor's fonts.
class Typesetter {
public:
    explicit Typesetter(const FontSearch& search = {}) {
        ImGui::SetCurrentContext(context_);
        ImGuiIO& io = ImGui::GetIO();
        io.IniFilename = nullptr;
        io.DisplaySize = {640, 480};
        io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures;
        fonts_ = std::make_unique<Fonts>(search);
    }
    ~Typesetter() { ImGui::DestroyContext(context_); }

    /// Runs a frame, and returns the character's own glyph if it had one.
    std::optional<ImFontGlyph> frame(ImWchar character) {
        fonts_->update();
        ImGui::NewFrame();
        std::optional<ImFontGlyph> drawn = *ImGui::GetFontBaked()->FindGlyph(character);
        if (drawn->Codepoint != character) drawn.reset();
        size = ImGui::GetFontSize();
        sources = ImGui::GetFont()->Sources.Size;
        ImGui::Render();
        return drawn;
    }

    bool comes_to_show(ImWchar character) {
        frame(character);
        const std::optional<ImFontGlyph> glyph = frame(character);
        return glyph && glyph->Visible;
    }

    float size = 0;
    int sources = 0;

private:
    ImGuiContext* context_ = ImGui::CreateContext();
    std::unique_ptr<Fonts> fonts_;
};

class InstalledFonts : public ::testing::Test {
public:
    void SetUp() override {
        if (!std::filesystem::exists(dejavu) || !std::filesystem::exists(microhei))
            GTEST_SKIP() << "needs fonts-dejavu-core and fonts-wqy-microhei";
        latin = *read_file(dejavu, 1U << 24);
    }

    /// Where the directory lists a table.
    std::size_t record(std::string_view tag) const { return latin.find(tag); }

    std::string changed(std::size_t offset, std::string_view bytes) const {
        return std::string(latin).replace(offset, bytes.size(), bytes);
    }

    std::string latin;
};

TEST(Fonts, WithoutAnyOnTheSystemImGuisOwnIsUsed) {
    Typesetter typesetter({no_fontconfig, {"/nonexistent/font.ttf"}});
    EXPECT_TRUE(typesetter.comes_to_show(u'a'));
    EXPECT_EQ(typesetter.size, 13);
    EXPECT_FALSE(typesetter.comes_to_show(u'港'));
}

TEST(Fonts, CompactOutlinesAreReadToo) {
    const std::filesystem::path noto = "/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc";
    if (!exists(noto)) GTEST_SKIP() << "needs fonts-noto-cjk";
    EXPECT_TRUE(Typesetter({no_fontconfig, {noto}}).comes_to_show(u'港'));
}

TEST_F(InstalledFonts, EachScriptShowsFromTheFrameAfterItIsFirstDrawn) {
    Typesetter typesetter;
    EXPECT_TRUE(typesetter.frame(u'a'));
    EXPECT_EQ(typesetter.size, 15);
    for (const ImWchar character : {u'港', u'み', u'항', u'Ж', u'λ', u'é'})
        EXPECT_TRUE(typesetter.comes_to_show(character)) << character;
}

TEST_F(InstalledFonts, FontconfigAloneFindsThemAndLoadsNoneInVain) {
    const FontSearch search{.files = {}};
    if (!SystemFonts(search).take('a')) GTEST_SKIP() << "needs fontconfig";
    Typesetter typesetter(search);
    EXPECT_TRUE(typesetter.comes_to_show(u'港'));
    const int sources = typesetter.sources;
    EXPECT_TRUE(typesetter.comes_to_show(u'口'));
    EXPECT_FALSE(typesetter.comes_to_show(0xFDD0)); // Unicode promises never to assign it.
    EXPECT_EQ(typesetter.sources, sources);
}

TEST_F(InstalledFonts, AnAddedFontHasTheEmOfTheFirst) {
    Typesetter typesetter({no_fontconfig, {dejavu, microhei}});
    EXPECT_FALSE(typesetter.frame(u'港'));
    const std::optional<ImFontGlyph> ideograph = typesetter.frame(u'港');
    ASSERT_TRUE(ideograph);
    // Each of these is one em wide.
    EXPECT_NEAR(ideograph->AdvanceX, typesetter.frame(u'—')->AdvanceX, 0.02);
}

TEST_F(InstalledFonts, FilesThatCannotBeReadArePassedOver) {
    const testing::TemporaryFolder folder;
    const std::array<std::pair<std::string, const char*>, 8> faults{{
        {"", "neither TrueType nor OpenType"},
        {"STARTFONT 2.1\n", "neither TrueType nor OpenType"},
        {latin.substr(0, 40), "cut short"},
        {latin.substr(0, latin.size() / 2), "cut short"},
        {changed(latin.size() / 2, std::string(64, '\x7F')), "damaged table \"glyf\""},
        {changed(record("glyf"), "CFF2"), "outlines"},
        {changed(record("glyf"), "CBDT"), "outlines"},
        {changed(record("cmap"), "none"), "Unicode map"},
    }};
    FontSearch search{no_fontconfig, {folder.path()}};
    for (const auto& [bytes, cause] : faults) {
        const Result<FontFace> face = FontFace::parse(bytes);
        ASSERT_FALSE(face) << cause;
        EXPECT_THAT(face.error().message, HasSubstr(cause));
        search.files.push_back(folder.write(std::to_string(search.files.size()) + ".ttf", bytes));
    }
    search.files.emplace_back(microhei);
    Typesetter typesetter(search);
    EXPECT_TRUE(typesetter.frame(u'港'));
    EXPECT_EQ(typesetter.size, 15);
}

TEST_F(InstalledFonts, ACollectionHasSeveralFaces) {
    const std::string collection = *read_file(microhei, 1U << 24);
    EXPECT_TRUE(succeeds(FontFace::parse(collection, 1)));
    EXPECT_THAT(FontFace::parse(collection, 2).error().message, HasSubstr("no face 2"));
    EXPECT_THAT(FontFace::parse(latin, 1).error().message, HasSubstr("no face 1"));
}

} // namespace
} // namespace orrery::editor
