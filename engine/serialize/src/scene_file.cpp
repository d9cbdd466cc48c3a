#include <orrery/serialize/scene_file.h>

#include "forms.h"

#include <orrery/assets/assets.h>
#include <orrery/assets/detail/asset_access.h>
#include <orrery/core/detail/lower_case.h>
#include <orrery/platform/file.h>
#include <orrery/serialize/detail/encode.h>
#include <orrery/serialize/detail/paths.h>

#include <algorithm>
#include <set>

namespace orrery {
namespace {

namespace fs = std::filesystem;

bool names_text(const fs::path& path) {
    return detail::lower_case(path.extension().string()) == ".json";
}

/// Whether something that the file holds as bare JSON has a schema here.
bool knows_more(const SchemaTable& schemas, const detail::TypeTable& types) {
    return std::ranges::any_of(types, [&](const auto& entry) {
        const detail::StoredType& type = entry.second;
        if (type.version == 0) return schemas.find(type.name) || schemas.find(type.id);
        const Schema* const schema = schemas.find(type.id);
        return schema && std::ranges::any_of(type.fields, [&](const detail::StoredField& field) {
                   return field.is_untyped() && schema->field(field.name);
               });
    });
}

/// Whether a reader of `file` would still find the assets once it is written.
Result<> check_assets(const detail::AssetPaths& assets, const fs::path& file) {
    std::set<std::string> seen;
    for (const std::string& path : assets.paths()) {
        const std::string source(detail::split_asset_path(path).first);
        if (source.starts_with(detail::AssetPaths::named) || !seen.insert(source).second) continue;
        if (std::error_code ignored; fs::equivalent(source, file, ignored))
            return Error{"is an asset that the scene refers to, and would be lost; write to another file"};
        if (source.find('\\') != std::string::npos &&
            detail::relative_asset_path(source, file).find('\\') != std::string::npos) {
            return Error{"cannot refer to " + source + ", since a reader takes a backslash for a slash; rename it"};
        }
    }
    return {};
}

Result<detail::SceneData> decode(std::string bytes, const fs::path& file, const SchemaTable& schemas,
                                 const SceneLimits& limits, std::vector<std::string>& warnings) {
    if (bytes.empty()) return detail::in_file(file, {"is empty"});
    if (detail::looks_binary(bytes)) {
        Result<detail::SceneData> data =
            detail::read_binary(std::make_shared<const std::string>(std::move(bytes)), file, limits);
        if (!data || !knows_more(schemas, *data->types)) return data;
        // It was converted from a hand-written text by a program that lacked these types. Only text can give them.
        Result<std::string> text = detail::write_text(*data, file);
        if (!text) return text.error();
        bytes = *std::move(text);
    }
    Result<detail::SceneData> data = detail::read_text(bytes, file, schemas, limits, warnings);
    const Result<> sound = data ? detail::check_scene(*data, limits) : Result<>{};
    if (!sound) return detail::in_file(file, sound.error());
    return data;
}

} // namespace

Result<> detail::encode(const SceneData& data, const fs::path& path, const SaveOptions& options, std::string& bytes) {
    const fs::path file = absolute_or_given(path);
    if (const Result<> checked = check_assets(data.assets, file); !checked) return in_file(file, checked.error());
    if (!names_text(file)) return write_binary(data, file, options.compress, bytes);
    Result<std::string> text = write_text(data, file);
    if (!text) return text.error();
    if (text->size() > SceneLimits{}.text_bytes) {
        return in_file(file, {"would be too large to read again as text; use the binary form"});
    }
    bytes = *std::move(text);
    return {};
}

SceneFile::SceneFile(detail::SceneData data, fs::path path, std::vector<std::string> warnings)
    : data_(std::make_shared<const detail::SceneData>(std::move(data))),
      path_(std::move(path)),
      warnings_(std::move(warnings)) {}

Result<SceneFile> SceneFile::read(const fs::path& path, const SchemaTable& schemas, const SceneLimits& limits) {
    Result<std::string> bytes = read_file(path, std::max(limits.text_bytes, limits.binary_bytes));
    if (!bytes) return bytes.error();
    return parse(path, *std::move(bytes), schemas, limits);
}

Result<SceneFile> SceneFile::parse(const fs::path& path, std::string bytes, const SchemaTable& schemas,
                                   const SceneLimits& limits) {
    const fs::path file = detail::absolute_or_given(path);
    return detail::within_memory(file, [&]() -> Result<SceneFile> {
        std::vector<std::string> warnings;
        Result<detail::SceneData> data = decode(std::move(bytes), file, schemas, limits, warnings);
        if (!data) return data.error();
        return SceneFile(*std::move(data), file, std::move(warnings));
    });
}

Result<> SceneFile::check_output(const fs::path& path, const SchemaTable& schemas) {
    const std::string name = detail::lower_case(path.filename().string());
    if (name.ends_with(".scene.json") || name.ends_with(".scene.bin")) return {};
    if (std::error_code ignored; !is_regular_file(path, ignored) || is_empty(path, ignored) || read(path, schemas))
        return {};
    return Error{
        path.string() +
        ": is not a scene, and would be lost; remove it, or give a name that ends in .scene.json or .scene.bin"};
}

Result<> SceneFile::write(const fs::path& path, const SaveOptions& options) const {
    return detail::within_memory(path, [&] {
        std::string bytes;
        const Result<> encoded = detail::encode(*data_, path, options, bytes);
        return encoded ? write_file(path, bytes) : encoded;
    });
}

std::size_t SceneFile::entity_count() const {
    return data_->structure.entities.size();
}

std::optional<SavedMoment> SceneFile::moment() const {
    return data_->state ? std::optional(data_->state->moment) : std::nullopt;
}

} // namespace orrery
