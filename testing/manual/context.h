#pragma once

// What the manual's fragments take for granted. Nothing is linked, so nothing needs a definition.

#include <orrery/orrery.h>

#include <sstream>
#include <thread>

using namespace orrery;

extern App& app;
extern Assets& assets;
extern Commands commands;
extern Events& events;
extern Schedule& schedule;
extern Schemas& schemas;
extern WorkerPool& workers;
extern World& world;

// A game's components, resources and events.
// clang-format off
enum class Mood { Calm, Angry };
struct Armour {};
struct Drag {};
struct Fallen {};
struct Flame {};
struct Frozen {};
struct Glow { glm::vec3 colour; };
struct Health { float points; Entity attacker; float flash; };
struct Homing {};
struct Hostile {};
struct Launcher { Entity last_fired; };
struct Patrol { glm::vec3 goal; };
struct Position {};
struct Quest { SoftRef goal; };
struct Rules { bool walls; };
struct Runner { glm::vec2 heading; float rising; };
struct Shield {};
struct Turret { float range; Entity target; };
struct Velocity { glm::vec3 value; };
struct Cache;

struct AttackPressed { Entity target; };
struct Contact {};
struct Damage { Entity target; };
struct Hurt { Entity target; float amount; };
struct Killed { Entity target; };
struct Packet {};
struct RemoteMove { glm::vec2 way; };
struct Scream { Entity who; };
struct Sighted { Entity target; Entity prey; };
struct Spark {};
struct Unlocked { Entity target; };

// Its states.
struct Attacking { Entity prey; };
struct Dying {};
struct Moving {};
struct Raising {};
struct Staggered {};
struct Striking {};
struct Wandering {};
// clang-format on

// Its systems.
void bounce(Query<Velocity>);
void move(Query<Position>);
void spawn_waves(Commands);
void think(Query<Mood>);

// Its other functions.
void draw(const auto&...);
void from_version_1(FieldRecord&);
void print(const auto&...);
Packet receive();
void report(const auto&);
void save(std::span<const std::byte>);
void show(float);
bool user_agrees();

// What orrery_reflect writes for it.
void reflect_game(Schemas&);
void reflect_hello(Schemas&);
void reflect_tutorial(Schemas&);

// What orrery_shaders does.
namespace game_shaders {
extern const std::span<const std::uint32_t> cover_vert, paint_frag;
}

// The layers that it has named.
inline constexpr std::uint32_t enemies = 1U << 1;
