#pragma once

#include "rig.h"

#include <orrery/scene/prefab.h>

#include <gmock/gmock.h>

#include <fstream>

namespace orrery::editor::inspected {

enum class Mood : std::uint8_t { Calm = 1, Angry = 2 };

struct Health {
    int points = 50;
    float armor = 1;
    int born = 7;
    float flash = 0;
};

struct Sizes {
    std::int8_t tiny = 0;
    std::int64_t large = 0;
    std::uint64_t huge = 0;
    double fine = 0;
};

struct Traits {
    bool flying = false;
    std::string motto;
    Mood mood = Mood::Calm;
    glm::vec3 color{4, 0, 0};
    std::optional<glm::vec2> shield;
    glm::mat2 skew{1};
};

struct Waypoint {
    glm::vec3 place{0};
    float wait = 2;
};

struct Patrol {
    std::vector<Waypoint> route;
    std::vector<int> beats;
};

struct Links {
    Entity target;
    SoftRef home;
    Handle<Mesh> mesh;
    SceneId level;
};

struct Wind {
    float speed = 3;
};

struct Fog {
    float density = 0.5F;
};

struct Secret {};

struct Token {
    int serial = 0;
    int cache = 0;
};

struct Purse {
    std::vector<Token> tokens;
};

/// Like those of the script module, which need not be built.
struct Declared {
    std::string name;
    bool flag = false;
    double number = 0;
};

struct Scripted {
    std::vector<Declared> fields;
};

inline void describe_types(App& app) {
    Schemas& schemas = app.world().schemas();
    schemas.add<Mood>("Mood").enumerator("Calm", Mood::Calm).enumerator("Angry", Mood::Angry);
    schemas.add<Health>("Health")
        .field(1, "points", &Health::points, {.min = 0, .max = 100})
        .field(2, "armor", &Health::armor)
        .field(3, "born", &Health::born, {.read_only = true})
        .field(4, "flash", &Health::flash, {.transient = true});
    schemas.add<Sizes>("Sizes")
        .field(1, "tiny", &Sizes::tiny)
        .field(2, "large", &Sizes::large)
        .field(3, "huge", &Sizes::huge)
        .field(4, "fine", &Sizes::fine);
    schemas.add<Traits>("Traits")
        .field(1, "flying", &Traits::flying)
        .field(2, "motto", &Traits::motto)
        .field(3, "mood", &Traits::mood)
        .field(4, "color", &Traits::color)
        .field(5, "shield", &Traits::shield)
        .field(6, "skew", &Traits::skew);
    schemas.add<Waypoint>("Waypoint").field(1, "place", &Waypoint::place).field(2, "wait", &Waypoint::wait);
    schemas.add<Patrol>("Patrol").field(1, "route", &Patrol::route).field(2, "beats", &Patrol::beats, {.min = 1});
    schemas.add<Links>("Links")
        .field(1, "target", &Links::target)
        .field(2, "home", &Links::home)
        .field(3, "mesh", &Links::mesh)
        .field(4, "level", &Links::level);
    schemas.add<Wind>("Wind").field(1, "speed", &Wind::speed);
    schemas.add<Fog>("Fog").field(1, "density", &Fog::density);
    schemas.add<Token>("Token")
        .field(1, "serial", &Token::serial, {.read_only = true})
        .field(2, "cache", &Token::cache, {.transient = true});
    schemas.add<Purse>("Purse").field(1, "tokens", &Purse::tokens);
    app.world().set_resource(Wind{});
}

class Inspector : public ::testing::Test {
protected:
    /// Spawns and selects.
    template <class... Components>
    Entity inspect(Components... components) {
        const Entity entity = world.spawn(std::move(components)...);
        select({entity});
        return entity;
    }

    void select(const std::vector<Entity>& entities) {
        space.touch();
        space.selection.set(entities);
        rig.frames(2);
    }

    bool shows(const std::string& name) const { return rig.shows(panel + name); }
    glm::vec2 middle(const std::string& name) const { return rig.middle(panel + name); }
    void click(const std::string& name) { rig.click(panel + name); }

    void type(const std::string& name, std::string_view letters) {
        click(name);
        rig.type(letters);
    }

    void enter(const std::string& name, std::string_view letters) {
        type(name, letters);
        rig.keys({KeyCode::Enter});
    }

    void drag(const std::string& name, float pixels) { rig.drag(middle(name), middle(name) + glm::vec2(pixels, 0)); }

    void choose(const std::string& name, const std::string& item) {
        rig.click(panel + name, MouseButton::Right);
        click("menu/" + item);
    }

    /// Undoes them all.
    int count_steps() {
        int steps = 0;
        while (space.edits.undo()) ++steps;
        rig.frames(2);
        return steps;
    }

    template <class T>
    const T& of(Entity entity) const {
        return *world.get<T>(entity);
    }

    std::string last_message() const { return space.messages().empty() ? "" : space.messages().back().text; }

    Entity place_door() {
        std::ofstream(rig.folder() / "door.scene.json") << R"({"entities": [
            {"id": "frame", "components": {"Health": {"points": 20}, "Sizes": {}, "Creak": {"pitch": 3}}},
            {"id": "handle", "parent": "frame"}]})";
        const Entity door = *space.edits.place(*load_prefab(world, "door.scene.json"));
        space.edits.clear();
        return door;
    }

    Rig rig{describe_types, {.autosave_seconds = 2}};
    Workspace& space = rig.space();
    World& world = rig.world();
    std::string panel = "inspector/";
};

} // namespace orrery::editor::inspected
