// As text, the first part is a scene or a save, and the second is the prefab "cart". In the binary form each part is a
// section, and a single part is a whole file, which may be compressed.

#include "content.h"
#include "targets.h"

#include <orrery/animation/animation.h>
#include <orrery/scene/origin.h>
#include <orrery/scene/prefab.h>
#include <orrery/scene/scene_files.h>
#include <orrery/scene/simulation.h>
#include <orrery/serialize/detail/encode.h>
#include <orrery/streaming/streaming.h>

namespace orrery::fuzz {
namespace {

/// Has what no schema describes, and types that the program has in another form.
constexpr std::string_view foreign_scene = R"({"resources": {"Fog": {"depth": 2}}, "entities": [
  {"id": "a", "components": {"Odd": {"list": [1, {"deep": null}]}, "Stats": {"rank": 2, "more": "b"}, "Old": {"to": "b"}}},
  {"id": "b", "components": {"Hero": {"large": 1, "mood": "Angry", "pair": [1], "history": [{"rank": 1}]}}}],
  "schemas": {"Mood": {"enum": "u8", "values": {"Angry": 7, "Sad": 5}},
    "Stats": {"fields": {"rank": {"id": 1, "type": "u8", "default": 7}, "gone": {"id": 3, "type": "dquat?"}}},
    "Old": {"id": "0x2a", "version": 2, "fields": {"to": {"id": 1, "type": "entity"}, "in": {"id": 2, "type": "scene"}}},
    "Hero": {"fields": {"large": {"id": 3, "type": "u32"}, "mood": {"id": 5, "type": "enum Mood"},
      "pair": {"id": 6, "type": "u8[1]"}, "history": {"id": 7, "type": "struct Stats[1]"}}}}})";

/// Leaves the text that a person would edit.
std::string without_schemas(std::string text) {
    const std::size_t start = text.find(",\n  \"schemas\"");
    constexpr std::string_view end = "\n  }";
    return text.erase(start, text.find(end, start) + end.size() - start);
}

/// Leaves a game in mid-stream, with one entity destroyed and another stored.
void travel(Game& game) {
    World& world = game.world;
    must(open_streamed_world(world, "."));
    const Entity source = spawn_source(world);
    require(game.tick(8), "the town loads");
    world.edit<Hero>(world.resolve({PersistentId("driver")}))->small = 1;
    world.destroy(world.resolve({PersistentId("well")}));
    world.edit<Transform>(source)->position.z = 24;
    must(shift_origin(world, game.schedule.events(), {16, 0, 0}));
    require(game.tick(4) && world.resource<Streaming>().stored_entities() > 0, "the town stores a change");
}

std::vector<Entity> entities_of(const World& world) {
    return {world.entities().begin(), world.entities().end()};
}

/// Relies on what the file has said about animation and streaming.
void play_on(Game& game) {
    World& world = game.world;
    for (const Entity entity : entities_of(world)) {
        if (world.has<StreamingSource>(entity)) world.add(entity, Transform::at(8, 0, 8));
        if (!world.has<ModelInstance>(entity)) continue;
        passes(find_bone(world, entity, "bone"));
        for (int fades = 0; fades < 5; ++fades) passes(play_animation(world, entity, "wave"));
    }
    game.tick(world.resource<Streaming>().is_open() ? 5 : 1);
    passes(shift_origin(world, game.schedule.events(), {0, 0, 32}));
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

        const std::string foreign(foreign_scene);
        if (form_ == Form::Text) {
            const std::string with_prefab = join({without_schemas(scene), std::string(cart())});
            return {foreign, scene, with_prefab, without_schemas(save), without_schemas(streamed)};
        }
        must(must(SceneFile::parse(path_, foreign, reader_.world.schemas())).write(path_));
        std::vector<std::string> seeds{scene, save_of(game, {.compress = true})};
        for (const std::string& file : {get_file(path_), scene, save, streamed})
            seeds.push_back(join(unwrap_scene(file)));
        return seeds;
    }

    bool run(std::string_view input) override {
        const Result<SceneFile> file = SceneFile::parse(path_, bytes_from(split(input)), reader_.world.schemas());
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
        play_on(game);
        edit(game);
        return true;
    }

private:
    std::string save_of(Game& game, const SaveOptions& options = {}) const {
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
        const SceneFile converted = must(SceneFile::parse(other, std::move(bytes), reader_.world.schemas()));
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
        const std::vector<Entity> entities = entities_of(world);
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
