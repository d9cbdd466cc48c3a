#pragma once

#include <orrery/serialize/detail/scene_data.h>

#include <filesystem>

namespace orrery::detail::binary {

/// The types and paths of a `SceneData` as a file spells them: shapes as text, defaults packed, paths relative.
struct Glossary {
    struct Field {
        std::uint32_t id = 0;
        std::string name;
        std::string shape;
        bool has_default = false;
        Bytes default_value;
    };

    struct Type {
        std::uint64_t id = 0;
        std::uint32_t version = 0;
        std::string name;
        std::string integer; ///< Of an enum, whose own field it replaces. Empty for a struct.
        std::vector<SchemaEnumerator> enumerators;
        std::vector<Field> fields;
    };

    std::vector<std::string> assets;
    std::vector<Type> types;
    std::vector<std::pair<std::string, std::string>> asset_names;
};

/// Fails on a default that its field cannot hold.
Result<Glossary> make_glossary(const SceneData& data, const std::filesystem::path& file);

/// Gives `data` its types, which have then passed `check_types`, its assets and, if it is a save, their names.
Result<> apply_glossary(const Glossary& glossary, const std::filesystem::path& file, const SceneLimits& limits,
                        SceneData& data);

} // namespace orrery::detail::binary
