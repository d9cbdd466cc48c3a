#include <orrery/serialize/save.h>

#include "check/roster.h"

#include <orrery/assets/assets.h>
#include <orrery/platform/file.h>
#include <orrery/serialize/detail/capture.h>
#include <orrery/serialize/detail/encode.h>
#include <orrery/serialize/detail/load.h>
#include <orrery/serialize/detail/paths.h>
#include <orrery/serialize/detail/unknown.h>

namespace orrery {

Result<Saved> encode_world(World& world, const std::filesystem::path& path, std::string& bytes,
                           const SaveOptions& options) {
    ORRERY_CHECK(options.moment.step > 0 && std::isfinite(options.moment.step),
                 "give a step of more than zero seconds");
    world.propagate(); // A restore computes the matrices anew, and must find what the world had.
    return detail::within_memory(path, [&]() -> Result<Saved> {
        const Result<detail::SceneData> data = detail::capture_world(world, options.moment);
        if (!data) return detail::in_file(path, data.error());
        const detail::Continuation& ids = data->state->world;
        if (ids.slots - ids.reusable.size() - data->structure.entities.size() > detail::Roster::most_retired) {
            return detail::in_file(path, {"could not be loaded again, because more than " +
                                          std::to_string(detail::Roster::most_retired) +
                                          " entity slots are retired, or held for undoing"});
        }
        if (const Result<> encoded = detail::encode(*data, path, {options.compress}, bytes); !encoded)
            return encoded.error();
        return Saved{unsaved_types(world)};
    });
}

Result<Saved> save_world(World& world, const std::filesystem::path& path, const SaveOptions& options) {
    std::string bytes;
    Result<Saved> saved = encode_world(world, path, bytes, options);
    const Result<> written = saved ? write_file(path, bytes) : Result<>{};
    return written ? saved : written.error();
}

Result<std::vector<std::string>> restore_world(World& world, const SceneFile& save) {
    if (!save.moment()) return detail::in_file(save.path(), {"is a scene, not a save; add it, or switch to it"});
    Result<detail::Loaded> loaded = detail::load_into(world, save, world);
    if (!loaded) return loaded.error();
    return std::move(loaded->warnings);
}

std::vector<TypeKey> unsaved_types(const World& world) {
    std::vector<TypeKey> types = world.unhashed_types();
    for (const TypeKey handled : {type_key<Assets>, type_key<detail::UnknownData>, type_key<detail::FileMemory>}) {
        std::erase(types, handled);
    }
    std::ranges::sort(types, {}, &TypeInfo::name);
    return types;
}

} // namespace orrery
