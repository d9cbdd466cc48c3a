#include "envelope.h"
#include "forms.h"
#include "input.h"
#include "layout.h"

namespace orrery::detail {
namespace binary {
namespace {

struct Section {
    bool optional;
    SharedArray<char> body;
};

using Sections = std::map<std::string, Section, std::less<>>;

/// Empty unless it is lower-case letters, digits and `_`, and then only zeros.
std::string name_of(const SectionHeader& header) {
    const std::string_view padded(header.name, sizeof header.name);
    const std::string_view name = padded.substr(0, padded.find_last_not_of('\0') + 1);
    const bool plain = name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
    return plain ? std::string(name) : std::string();
}

Result<Sections> find_sections(const SharedArray<char>& contents) {
    Sections sections;
    Input input(contents, "the list of sections");
    bool well_formed = true;
    while (well_formed && input.left() > 0) {
        SectionHeader header;
        SharedArray<char> body = input.section(header);
        const std::string name = name_of(header);
        well_formed = !name.empty() && header.flags <= SectionHeader::optional &&
                      sections.try_emplace(name, Section{header.flags != 0, std::move(body)}).second;
    }
    if (!well_formed) return damaged("the header of a section makes no sense, or repeats a name");
    if (const Result<> finished = input.finish(); !finished) return finished.error();
    return sections;
}

/// Takes the sections that it knows out of `sections`.
Result<> read_sections(Sections& sections, const SceneLimits& limits, SceneData& data, Glossary& glossary) {
    if (sections.contains("state")) data.state.emplace();
    Result<> outcome = sections.contains("structure") ? Result<>{} : damaged("it lacks the section \"structure\"");
    each_section(data, glossary, limits, [&](const std::string& name, bool /*has_content*/, auto transfer) {
        const auto section = sections.extract(name);
        if (!section || !outcome) return;
        Input input(section.mapped().body, "the section \"" + name + '"');
        transfer(input);
        outcome = input.finish();
    });
    return outcome;
}

Result<SceneData> read(const std::shared_ptr<const std::string>& bytes, const std::filesystem::path& file,
                       const SceneLimits& limits) {
    const Result<SharedArray<char>> contents = unseal(bytes, limits);
    if (!contents) return contents.error();
    Result<Sections> sections = find_sections(*contents);
    if (!sections) return sections.error();

    SceneData data;
    Glossary glossary;
    const Result<> known = read_sections(*sections, limits, data, glossary);
    // This comes first, since a required section may change what the others mean.
    for (const auto& [name, section] : *sections) {
        if (section.optional) continue;
        return Error{"has a section \"" + name + "\" that this program does not know; it needs a newer Orrery"};
    }
    if (!known) return known.error();

    Result<> checked = apply_glossary(glossary, file, limits, data);
    if (checked) checked = check_scene(data, limits);
    if (!checked) return Error{"is damaged or past a limit: " + checked.error().message};
    return data;
}

} // namespace
} // namespace binary

Result<SceneData> read_binary(const std::shared_ptr<const std::string>& bytes, const std::filesystem::path& file,
                              const SceneLimits& limits) {
    try {
        Result<SceneData> data = binary::read(bytes, file, limits);
        if (!data) return Error{file.string() + ": " + data.error().message};
        return data;
    } catch (const std::bad_alloc&) {
        return Error{file.string() + ": is too large: its contents do not fit in memory"};
    }
}

} // namespace orrery::detail
