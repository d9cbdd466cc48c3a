// As text, the first part is a scene or a save, and the second is the prefab "cart". In the binary form each part is a
// section, and a single part is a whole file, which may be compressed.

#include "content.h"
#include "targets.h"

#include <orrery/scene/prefab.h>
#include <orrery/scene/scene_files.h>
#include <orrery/scene/simulation.h>
#include <orrery/serialize/detail/encode.h>
#include <orrery/streaming/streaming.h>

namespace orrery::fuzz {
namespace {

/// Leaves the text that a person would edit.
std::string without_schemas(std::string text) {
    const std::size_t start = text.find(",\n  \"schemas\"");
    constexpr std::string_view end = "\n  }";
    return text.erase(start, text.find(end, start) + end.size() - start);
}

/// Leaves a game in mid-stream, with a change that is stored and a cell that is partly joined.
void travel(Game& game) {
    World& world = game.world;
    must(open_streamed_world(world, "."));
    const Entity source = spawn_source(world);
    require(game.tick(8), "the town loads");
    world.edit<Hero>(world.resolve({PersistentId("driver")}))->small = 1;
    world.destroy(world.resolve({PersistentId("well")}));
    world.edit<Transform>(source)->position.z = 16;
    require(game.tick(6), "the town unloads");
}

class SceneTarget final : public Target {
public:
    SceneTarget(const fs::path& folder, Form form) : folder_(folder), form_(form), reader_(folder) {
        write_content(folder);
    }

    std::vector<std::string> seeds() override {
        put_file(folder_ / "cart.scene.json", cart());
        Game game(folder_);
        populate(game);
        must(save_scene(game.world, game.world.current_scene(), path_, {.resources = {type_key<Stats>}}));
        const std::string scene = get_file(path_);

        const Entity doomed = game.world.spawn(Transform{}, Stats{});
        must(game.world.move_to_scene(game.world.spawn(Transform{}), game.world.create_scene("lasting")));
        game.schedule.events().sender<Summon>().send({.target = doomed});
        require(game.tick(), "the seed ticks");
        game.world.destroy(doomed);
        const std::string save = save_of(game);

        Game traveller(folder_);
        travel(traveller);
        const std::string streamed = save_of(traveller);

        if (form_ == Form::Text) {
            const std::string prefab(cart());
            return {prefab,
                    scene,
                    join({without_schemas(scene), prefab}),
                    save,
                    without_schemas(save),
                    without_schemas(streamed)};
        }
        return {join(unwrap_scene(scene)),
                join(unwrap_scene(save)),
                join(unwrap_scene(streamed)),
                join(unwrap_scene(get_file(folder_ / "far.scene.bin"))),
                scene,
                save_of(game, {.compress = true})};
    }

    bool run(std::string_view input) override {
        const Result<SceneFile> file = SceneFile::parse(bytes_from(split(input)), path_, reader_.world.schemas());
        if (!file) {
            require(file.error().message.starts_with(path_.string()), "an error starts with its file");
            return false;
        }
        check_conversion(*file);

        Game game(folder_);
        game.world.spawn_child(game.world.spawn(Stats{}), Name{"earlier"});
        const std::uint64_t before = game.hash();
        if (!passes(load_simulation(game.schedule, *file))) {
            require(game.hash() == before && game.schedule.ticks() == 0, "a failed load changes nothing");
            return false;
        }
        if (game.tick(2)) game.check_save(form_);
        edit(game);
        return true;
    }

private:
    std::string save_of(Game& game, const WriteOptions& options = {}) const {
        std::string bytes;
        must(encode_simulation(game.schedule, path_, bytes, options));
        return bytes;
    }

    std::string bytes_from(const Parts& parts) const {
        if (form_ == Form::Binary) return parts.size() == 1 ? mend_scenes(parts[0]) : wrap_scene(parts);
        put_file(folder_ / "cart.scene.json", parts.size() > 1 ? parts[1] : cart());
        return parts[0];
    }

    /// As `orrery convert` does. It may fail, since the rows of a binary file are checked only when they are unpacked.
    void check_conversion(const SceneFile& file) const {
        const fs::path other = folder_ / scene_name("converted", form_ == Form::Text ? Form::Binary : Form::Text);
        std::string bytes;
        if (!passes(detail::encode(file.data(), other, {}, bytes))) return;
        const SceneFile converted = must(SceneFile::parse(std::move(bytes), other, reader_.world.schemas()));
        require(converted.entity_count() == file.entity_count() && converted.moment() == file.moment(),
                "a file holds the same in the other form");
    }

    /// As an editor does.
    void edit(Game& game) const {
        World& world = game.world;
        const fs::path copy = folder_ / scene_name("copy", Form::Binary);
        if (passes(save_scene(world, world.current_scene(), copy))) {
            passes(add_scene(world, must(SceneFile::read(copy, world.schemas()))));
        }
        passes(reload_prefabs(world));
        const std::vector entities(world.entities().begin(), world.entities().end());
        for (const Entity entity : entities) {
            if (world.has<PrefabInstance>(entity) && passes(prefab_overrides(world, entity)))
                passes(revert_overrides(world, entity));
        }
        if (!entities.empty()) passes(clone(world, entities.front()));
        game.tick();
    }

    fs::path folder_;
    Form form_;
    fs::path path_ = folder_ / scene_name("level", form_);
    Game reader_; ///< For its schemas, so that an input that is refused costs no new game.
};

} // namespace

std::unique_ptr<Target> make_scene_target(const fs::path& folder, Form form) {
    return std::make_unique<SceneTarget>(folder, form);
}

} // namespace orrery::fuzz
