#include "envelope.h"
#include "forms.h"
#include "layout.h"

namespace orrery::detail {

Result<> write_binary(const SceneData& data, const std::filesystem::path& file, bool compress, std::string& out) {
    const Result<binary::Glossary> glossary = binary::make_glossary(data, file);
    if (!glossary) return Error{file.string() + ": " + glossary.error().message};

    binary::Output contents;
    binary::each_section(data, *glossary, SceneLimits{}, [&](std::string_view name, bool has_content, auto transfer) {
        if (has_content) contents.section(name, [&] { transfer(contents); });
    });
    const Result<> sealed = binary::seal(contents, compress, out);
    return sealed ? sealed : Error{file.string() + ": " + sealed.error().message};
}

} // namespace orrery::detail
