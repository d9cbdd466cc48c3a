// The traveller, what it meets, and the display. Nothing has to be done for a change to outlast its cell.

#include "openworld.h"
#include "openworld_game.reflect.h"

#include <cmath>
#include <format>

namespace openworld {
namespace {

using namespace orrery;

constexpr float top_speed = 14;

WorldOrigin origin_of(const WorldOrigin* origin) {
    return origin ? *origin : WorldOrigin{};
}

glm::quat facing(glm::vec3 way) {
    return glm::angleAxis(std::atan2(way.x, way.z), up);
}

Result<> set_out(World& world, Events& events, const Art& art, float view) {
    if (Result<> opened = open_streamed_world(world, "."); !opened) return opened;
    Journey& journey = world.resource<Journey>();
    glm::dvec3 start = beacon_place(journey.side, 0) + glm::dvec3(3, 0, 13);
    start.y = ground_height(start);
    // First, so that the traveller never has a position that a float holds badly.
    if (Result<> shifted = shift_origin(world, events, grid.corner(grid.cell_at(start))); !shifted) return shifted;

    const Result<Entity> traveller = spawn_model(world, art.hero, Transform::at(world_origin(world).to_world(start)));
    if (!traveller) return traveller.error();
    journey.traveller = *traveller;
    world.add(*traveller, Traveller{}, Name{"Traveller"}, CharacterController{.radius = 0.4F, .gravity_factor = 2.6F},
              StreamingSource{.load_radius = view + 32, .visible_radius = view, .active_radius = 32, .primary = true});
    world.spawn(Transform{}, Camera{.follow = *traveller, .offset = {0, 11, 17}, .look_height = 1.2F, .lag = 0.2F});
    world.spawn(StatusLine{}, HudText{.place = {.offset = {24, 18}}, .size = 22});
    world.spawn(HudText{
        .text = "WASD move   Space jump   F flowers", .place = {.anchor = {0.5F, 1}, .offset = {0, -12}}, .size = 20});
    return play_animation(world, *traveller, "move");
}

/// The first cells load as behind a loading screen. After them the work is spread thin, so that ticks are even.
auto pace_streaming(const Options& options) {
    return [&options](const Streaming& streaming, StreamingSettings& settings) {
        if (!streaming.settled()) return;
        settings.entities_per_tick = options.budget;
        settings.reads_per_tick = 1;
    };
}

void switch_plants(const Input& input, Journey& journey, Streaming& streaming) {
    if (!input.pressed(actions::plants)) return;
    journey.plants = !journey.plants;
    streaming.set_layer_enabled("plants", journey.plants);
}

void walk(Query<CharacterController, Transform, With<Traveller>> travellers, const Input& input, const Journey& journey,
          const WorldOrigin* origin, const Time& time) {
    travellers.each([&](CharacterController& legs, Transform& transform) {
        const glm::vec2 stick = input.vector(actions::move);
        const glm::dvec3 place = origin_of(origin).to_absolute(transform.position);
        const glm::vec3 in_land = place - grid.corner(first_cell);
        const float edge = static_cast<float>(journey.side * grid.cell_size) - 2;
        const glm::vec3 ahead = glm::clamp(in_land + glm::vec3(stick.x, 0, -stick.y) * 4.0F, 2.0F, edge);
        const glm::vec3 wanted = level(ahead - in_land) * (top_speed / 4);
        legs.desired_velocity = glm::mix(legs.desired_velocity, wanted, std::min(time.step * 8, 1.0F));
        if (glm::length(wanted) > 0.1F) transform.rotation = facing(legs.desired_velocity);
        if (legs.grounded && input.pressed(actions::jump)) legs.jump_speed = 9.5F;

        // Where a cell's file is missing or damaged, there is no ground.
        if (const float height = ground_height(place); transform.position.y < height - 0.3F) {
            transform.position.y = height;
            legs.vertical_speed = 0;
        }
    });
}

void kick_crates(Query<const Transform, const CharacterController, With<Traveller>> travellers,
                 const SpatialIndex& index, Lookup<RigidBody> bodies, Lookup<const Transform> places,
                 Journey& journey) {
    travellers.each([&](const Transform& transform, const CharacterController& legs) {
        if (glm::length(legs.desired_velocity) < 2) return;
        const auto resting = [&](Entity crate) {
            return bodies.has(crate) && glm::length(bodies.get(crate)->velocity) < 2;
        };
        const std::optional<SpatialHit> hit = index.nearest(transform.position + up * 0.6F, 1, {kinds::crate}, resting);
        if (!hit) return;
        const glm::vec3 way = towards(transform.position, places.get(hit->entity)->position);
        const Edit<RigidBody> body = bodies.edit(hit->entity);
        body->add_impulse((way * 9.0F + up * 7.0F) * body->mass, up * 0.1F);
        ++journey.kicks;
    });
}

void collect_gems(Query<const Transform, With<Traveller>> travellers, const SpatialIndex& index, Journey& journey,
                  Commands commands) {
    travellers.each([&](const Transform& transform) {
        const std::optional<SpatialHit> hit = index.nearest(transform.position + up, 1.2F, {kinds::gem});
        if (!hit) return;
        commands.destroy(hit->entity);
        ++journey.gems;
    });
}

auto light_beacons(Art::Mesh lit) {
    return [=](Lookup<const Transform> places, Entities entities, Journey& journey, const WorldOrigin* origin,
               const Assets& assets, Commands commands) {
        const Transform* const traveller = places.get(journey.traveller);
        const glm::vec3 goal = origin_of(origin).to_world(beacon_place(journey.side, journey.stop));
        if (!traveller || glm::length(level(goal - traveller->position)) > 6) return;
        if (const Entity pillar = entities.resolve(beacon(journey.side, journey.stop)))
            commands.add(pillar, MeshInstance{lit}, mesh_bounds(*assets.get(lit)));
        ++journey.stop;
    };
}

/// Those far from the traveller stand still, since whatever changes has to be kept when its cell unloads.
void wander(Query<Lazy<Wanderer>> wanderers, Lookup<Transform> places, Entities entities, const Journey& journey,
            const WorldOrigin* origin, const Time& time) {
    const Transform* const traveller = places.get(journey.traveller);
    if (!traveller) return;
    wanderers.each([&](Entity entity, Lazy<Wanderer> wanderer) {
        glm::vec3 place = places.get(entity)->position;
        if (glm::distance(place, traveller->position) > 80) return;
        const Transform* const tree = places.get(entities.resolve(wanderer->to));
        if (!tree) return;
        if (glm::length(level(tree->position - place)) < 3) {
            Wanderer& turned = wanderer.write();
            return std::swap(turned.to, turned.from);
        }
        const glm::vec3 way = towards(place, tree->position);
        place += way * wanderer->speed * time.step;
        place.y = ground_height(origin_of(origin).to_absolute(place));
        *places.edit(entity) = {place, facing(way)};
    });
}

void match_stride(Query<ClipMixer, const CharacterController> bodies) {
    bodies.each(
        [](ClipMixer& mixer, const CharacterController& legs) { mixer.parameter = glm::length(level(legs.velocity)); });
}

void show_status(Query<Lazy<HudText>, With<StatusLine>> lines, Lookup<const Transform> places, Entities entities,
                 const Journey& journey, const Streaming& streaming, const WorldOrigin* origin) {
    const Transform* const traveller = places.get(journey.traveller);
    if (!traveller) return;
    const glm::dvec3 place = origin_of(origin).to_absolute(traveller->position);
    const CellCoord cell = streaming.cell_at(traveller->position);
    int loaded = 0;
    constexpr int reach = 10; // Cells; beyond the longest view.
    for (int x = -reach; x <= reach; ++x) {
        for (int z = -reach; z <= reach; ++z)
            loaded += streaming.status({cell.x + x, cell.z + z}, "land").state == CellState::Loaded ? 1 : 0;
    }
    const glm::vec3 way = level(beacon_place(journey.side, journey.stop) - place);
    const bool near = streaming.whereabouts(entities, beacon(journey.side, journey.stop)) == Whereabouts::Loaded;
    std::array<char, 320> buffer{};
    const auto written = std::format_to_n(
        buffer.data(), buffer.size(),
        "{:.3f} km east, {:.3f} km south\nCell {}, {}   {} of {} loaded   {} changes kept\n"
        "Beacon {}: {:.0f} m {}, {:.0f} m {}{}\nGems {}   Kicks {}",
        place.x / 1000, place.z / 1000, cell.x, cell.z, loaded, journey.side * journey.side,
        streaming.stored_entities(), journey.stop, std::abs(way.z), way.z < 0 ? "north" : "south", std::abs(way.x),
        way.x < 0 ? "west" : "east", near ? "" : ", not loaded", journey.gems, journey.kicks);
    lines.each([&](Lazy<HudText> line) { line.write().text.assign(buffer.data(), written.out); });
}

/// Plays as a person would, through the actions. It remembers nothing, so it goes on the same after a load.
void steer(App& app, const World& world) {
    const Journey& journey = world.resource<Journey>();
    const auto* const legs = world.get<CharacterController>(journey.traveller);
    if (!legs) return;
    const auto& index = world.resource<SpatialIndex>();
    const auto place_of = [&](Entity entity) { return world.get<Transform>(entity)->position; };
    const glm::vec3 place = place_of(journey.traveller);
    glm::vec3 way = towards(place, world_origin(world).to_world(beacon_place(journey.side, journey.stop)));

    const auto on_the_way = [&](Entity thing) { return glm::dot(towards(place, place_of(thing)), way) > 0.6F; };
    if (const auto lure = index.nearest(place, 14, {kinds::crate | kinds::gem}, on_the_way))
        way = towards(place, place_of(lure->entity));
    if (const auto obstacle = index.cast_ray(place + up * 0.5F, way, 4, {kinds::obstacle}, on_the_way)) {
        const glm::vec3 aside = glm::cross(up, way);
        way = glm::normalize(way + (glm::dot(place_of(obstacle->entity) - place, aside) > 0 ? -aside : aside));
    }
    app.controls().set(actions::move, glm::vec2(way.x, -way.z));
    if (glm::length(legs->velocity) < 0.3F * glm::length(legs->desired_velocity) && app.schedule().ticks() % 20 == 0)
        app.controls().press(actions::jump);
}

void bind_keys(Controls& controls) {
    controls.bind(actions::move, InputBinding::wasd()).bind(actions::move, InputBinding::arrows());
    controls.bind(actions::move, GamepadAxis::LeftStick);
    controls.bind(actions::jump, KeyCode::Space).bind(actions::jump, GamepadButton::South);
    controls.bind(actions::plants, KeyCode::F).bind(actions::plants, GamepadButton::North);
}

} // namespace

void add_game(App& app, const Options& options) {
    app.add_plugin(physics_plugin({.max_bodies = 4096, .max_pairs = 4096, .max_contacts = 2048}));
    app.add_plugin(spatial_plugin());
    app.add_plugin(streaming_plugin());
    app.world().set_resource(StreamingSettings{.entities_per_tick = 1024, .reads_per_tick = 8, .shift_distance = 256});
    app.world().set_resource(Journey{});
    reflect_openworld_game(app.schemas());
    bind_keys(app.controls());
    const Art art = make_art(app.assets()); // Not in start-up: a loaded save skips that, and names these assets.

    struct Run {
        std::filesystem::path folder;
        bool piloted = false;
    };
    const auto run = std::make_shared<Run>();
    app.before_run([&app, &options, run](const RunOptions& flags) -> Result<> {
        run->piloted = options.autopilot || (flags.headless && options.autopilot_if_headless);
        if (!run->folder.empty()) return {};
        const Result<std::filesystem::path> folder = provide_land(options);
        if (!folder) return folder.error();
        // With the land as the root of the assets, neither the hash nor a save depends on where it lies.
        app.assets().set_root(run->folder = *folder);
        return {};
    });
    app.before_tick([&app, run](const World& world) {
        if (run->piloted) steer(app, world);
    });
    app.start([&options, art](World& world, Events& events) { return set_out(world, events, art, options.view); });

    app.in_order(Phase::Gameplay)
        .add("pace_streaming", pace_streaming(options))
        .add("switch_plants", switch_plants)
        .add("walk", walk)
        .add("kick_crates", kick_crates)
        .add("collect_gems", collect_gems)
        .add("light_beacons", light_beacons(art.lit_beacon))
        .add("wander", wander);
    app.add_system("match_stride", match_stride).in(Phase::Animation).before("orrery.advance_clips");
    app.add_system("show_status", show_status).in(Phase::Cleanup).every(6);
}

} // namespace openworld
