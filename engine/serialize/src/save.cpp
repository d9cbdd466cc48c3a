#include "check/roster.h"

#include <orrery/assets/assets.h>
#include <orrery/core/detail/tick_step.h>
#include <orrery/platform/file.h>
#include <orrery/serialize/detail/capture.h>
#include <orrery/serialize/detail/encode.h>
#include <orrery/serialize/detail/load.h>
#include <orrery/serialize/detail/paths.h>
#include <orrery/serialize/detail/save_world.h>
#include <orrery/serialize/detail/unknown.h>

namespace orrery::detail {

Result<SaveReport> encode_world(World& world, const std::filesystem::path& path, std::string& bytes,
                                const WorldSaveOptions& options) {
    ORRERY_CHECK(is_tick_step(options.moment.step), "give a step of 1e-9 to 1e9 seconds");
    world.propagate(); // A restore computes the matrices anew, and must find what the world had.
    return within_memory(path, [&]() -> Result<SaveReport> {
        const Result<SceneData> data = capture_world(world, options.moment);
        if (!data) return in_file(path, data.error());
        const Continuation& ids = data->state->world;
        if (ids.slots - ids.reusable.size() - data->structure.entities.size() > Roster::most_retired) {
            return in_file(path,
                           {"could not be loaded again, because more than " + std::to_string(Roster::most_retired) +
                            " entity slots are retired, or held for undoing"});
        }
        if (const Result<> encoded = encode(*data, path, {options.compress}, bytes); !encoded) return encoded.error();
        return SaveReport{unsaved_types(world)};
    });
}

Result<SaveReport> save_world(World& world, const std::filesystem::path& path, const WorldSaveOptions& options) {
    std::string bytes;
    Result<SaveReport> saved = encode_world(world, path, bytes, options);
    const Result<> written = saved ? write_file(path, bytes) : Result<>{};
    return written ? saved : written.error();
}

Result<std::vector<std::string>> restore_world(World& world, const SceneFile& save) {
    if (!save.moment()) return in_file(save.path(), {"is a scene, not a save; add it, or switch to it"});
    Result<Loaded> loaded = load_into(world, save, world);
    if (!loaded) return loaded.error();
    return std::move(loaded->warnings);
}

std::vector<TypeKey> unsaved_types(const World& world) {
    std::vector<TypeKey> types = world.unhashed_types();
    for (const TypeKey handled : {type_key<Assets>, type_key<UnknownData>, type_key<FileMemory>}) {
        std::erase(types, handled);
    }
    std::ranges::sort(types, {}, &TypeInfo::name);
    return types;
}

} // namespace orrery::detail
