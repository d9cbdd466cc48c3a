// Saving and loading a whole world: the binary form, in memory, uncompressed. And checkpoints of the same worlds,
// and edits, whose cost must not follow the size of the world.

#include "cases.h"
#include "contest.h"

#include <orrery/core/random.h>
#include <orrery/editing/edits.h>
#include <orrery/platform/worker_pool.h>
#include <orrery/rollback/checkpoint.h>
#include <orrery/serialize/detail/save_world.h>

#include <entt/entity/snapshot.hpp>

#include <cstring>

namespace orrery::bench {
namespace {

using detail::AlignedVector;

struct Position {
    glm::vec3 value;
};

struct Velocity {
    glm::vec3 value;
};

/// It has padding, so its rows are not its bytes.
struct Health {
    float points;
    bool shielded;
};

/// What the peer needs for a hierarchy. Orrery's is its own.
struct Parent {
    PeerEntity entity;
};

struct Case {
    std::uint32_t count;
    bool forest; ///< Each entity is also a node of a 64-node tree.
};

/// Calls `add(index, parent's index, position, velocity, health)`. A root is its own parent.
template <class Add>
void generate(const Case& work, Add add) {
    RandomStream random(1);
    for (std::uint32_t index = 0; index < work.count; ++index) {
        const std::uint32_t parent = index % 64 == 0 ? index : index - 1 - random.below(index % 64);
        add(index, parent, Position{glm::vec3(random.unit())}, Velocity{glm::vec3(random.unit())},
            Health{random.unit(), index % 3 == 0});
    }
}

/// Whether `holds(entity, ...)` for what was generated. Both sides give the nth entity the id n.
template <class Holds>
bool all_hold(const Case& work, Holds holds) {
    bool all = true;
    generate(work, [&](auto... generated) { all = all && holds(generated...); });
    return all;
}

class InOrrery {
public:
    InOrrery() {
        world_.schemas().add<Position>("Position").field(1, "value", &Position::value);
        world_.schemas().add<Velocity>("Velocity").field(1, "value", &Velocity::value);
        world_.schemas()
            .add<Health>("Health")
            .field(1, "points", &Health::points)
            .field(2, "shielded", &Health::shielded);
    }

    void fill(const Case& work) {
        generate(work,
                 [&](std::uint32_t index, std::uint32_t parent, Position position, Velocity velocity, Health health) {
                     const Entity entity = world_.spawn(position, velocity, health);
                     if (work.forest) world_.add(entity, Transform::at(position.value));
                     if (work.forest && parent != index) std::ignore = world_.set_parent(entity, {parent, 0});
                 });
    }

    World& world() { return world_; }

    bool save(std::string& bytes) { return static_cast<bool>(detail::encode_world(world_, "bench.scene.bin", bytes)); }

    bool load(std::string& bytes) {
        const Result<SceneFile> file = SceneFile::parse("bench.scene.bin", std::move(bytes), world_.schemas());
        return file && detail::restore_world(world_, *file);
    }

    bool matches(const Case& work) const {
        return all_hold(
            work, [&](std::uint32_t index, std::uint32_t parent, Position position, Velocity velocity, Health health) {
                const Entity entity(index, 0);
                if (!world_.has<Health>(entity)) return false;
                const bool placed =
                    !work.forest || (world_.get<Transform>(entity)->position == position.value &&
                                     world_.parent(entity) == (parent == index ? Entity{} : Entity(parent, 0)));
                return placed && world_.get<Position>(entity)->value == position.value &&
                       world_.get<Velocity>(entity)->value == velocity.value &&
                       world_.get<Health>(entity)->points == health.points &&
                       world_.get<Health>(entity)->shielded == health.shielded;
            });
    }

private:
    World world_;
};

class InEntt {
public:
    void fill(const Case& work) {
        generate(work,
                 [&](std::uint32_t index, std::uint32_t parent, Position position, Velocity velocity, Health health) {
                     const PeerEntity entity = registry_.create();
                     registry_.emplace<Position>(entity, position);
                     registry_.emplace<Velocity>(entity, velocity);
                     registry_.emplace<Health>(entity, health);
                     if (work.forest) registry_.emplace<Transform>(entity, Transform::at(position.value));
                     if (work.forest && parent != index) registry_.emplace<Parent>(entity, PeerEntity{parent});
                 });
    }

    /// The archives copy raw bytes, with no schema, checksum or check of bounds, into room that is made beforehand.
    bool save(std::string& bytes) const {
        constexpr std::size_t most_per_entity = 144;
        bytes.resize(registry_.storage<PeerEntity>()->size() * most_per_entity);
        auto archive = [next = bytes.data()](const auto& value) mutable {
            std::memcpy(std::exchange(next, next + sizeof value), &value, sizeof value);
        };
        entt::basic_snapshot(registry_)
            .get<PeerEntity>(archive)
            .get<Position>(archive)
            .get<Velocity>(archive)
            .get<Health>(archive)
            .get<Transform>(archive)
            .get<Parent>(archive);
        return true;
    }

    bool load(const std::string& bytes) {
        auto archive = [next = bytes.data()](auto& value) mutable {
            std::memcpy(static_cast<void*>(&value), std::exchange(next, next + sizeof value), sizeof value);
        };
        entt::basic_snapshot_loader(registry_)
            .get<PeerEntity>(archive)
            .get<Position>(archive)
            .get<Velocity>(archive)
            .get<Health>(archive)
            .get<Transform>(archive)
            .get<Parent>(archive);
        return true;
    }

    bool matches(const Case& work) const {
        return all_hold(
            work, [&](std::uint32_t index, std::uint32_t parent, Position position, Velocity velocity, Health health) {
                const PeerEntity entity{index};
                if (!registry_.all_of<Health>(entity)) return false;
                const bool placed =
                    !work.forest || (registry_.get<Transform>(entity).position == position.value &&
                                     (parent == index || registry_.get<Parent>(entity).entity == PeerEntity{parent}));
                return placed && registry_.get<Position>(entity).value == position.value &&
                       registry_.get<Velocity>(entity).value == velocity.value &&
                       registry_.get<Health>(entity).points == health.points &&
                       registry_.get<Health>(entity).shielded == health.shielded;
            });
    }

private:
    PeerRegistry registry_;
};

template <class Store>
void save(benchmark::State& state, const Case& work) {
    Store store;
    store.fill(work);
    std::string bytes;
    bool saved = store.save(bytes); // So that the buffer is there, as it is from a game's second save on.
    for ([[maybe_unused]] auto iteration : state) saved &= store.save(bytes);
    Store loaded;
    expect(state, saved && loaded.load(bytes) && loaded.matches(work));
}

template <class Store>
void load(benchmark::State& state, const Case& work) {
    std::string original;
    std::optional<Store> store(std::in_place);
    store->fill(work);
    bool loaded = store->save(original);
    for ([[maybe_unused]] auto iteration : state) {
        state.PauseTiming();
        store.emplace();
        // Stands for reading the file. One contestant takes the copy over.
        std::string bytes = original; // NOLINT(performance-unnecessary-copy-initialization)
        state.ResumeTiming();
        loaded &= store->load(bytes);
    }
    expect(state, loaded && store->matches(work));
}

/// With `churn`, 100 entities end and 100 begin before each take and again before each restore, which is not timed.
/// Without, only values change, so the lists of entities need no copying.
void checkpoint(benchmark::State& state, const Case& work, bool churn) {
    InOrrery store;
    store.fill(work);
    World& world = store.world();
    Schedule schedule(world);
    SimulationCheckpoint original(schedule);
    SimulationCheckpoint timed(schedule);
    bool sound = schedule.start(**WorkerPool::create(1)) && original.take() && timed.take();
    RandomStream random(2);
    const auto replace_some = [&] {
        state.PauseTiming();
        for (int count = 0; count < 100; ++count) {
            const Entity old = world.entities()[random.below(work.count)];
            const Entity parent = world.parent(old);
            world.destroy(old, ChildPolicy::Detach);
            const Entity entity = world.spawn(Position{}, Velocity{}, Health{});
            if (work.forest) sound &= world.add(entity, Transform{}) && world.set_parent(entity, parent);
        }
        world.propagate();
        state.ResumeTiming();
    };
    for ([[maybe_unused]] auto iteration : state) {
        if (churn) replace_some();
        sound &= static_cast<bool>(timed.take());
        if (churn) replace_some();
        world.edit<Position>(world.entities().back())->value.x = -1;
        sound &= static_cast<bool>(timed.restore());
    }
    expect(state, sound && (!churn || original.restore()) && store.matches(work));
}

/// The components' bytes alone, out and back: no ids, no hierarchy.
void copy_bytes(benchmark::State& state, const Case& work) {
    std::vector<std::size_t> sizes{sizeof(Position), sizeof(Velocity), sizeof(Health)};
    if (work.forest) sizes.insert(sizes.end(), {sizeof(Transform), sizeof(WorldTransform)});
    std::vector<AlignedVector<char>> columns;
    columns.reserve(sizes.size());
    for (const std::size_t size : sizes) columns.emplace_back(size * work.count, 1);
    std::vector<AlignedVector<char>> copies = columns;
    const auto copy = [](std::vector<AlignedVector<char>>& to, const std::vector<AlignedVector<char>>& from) {
        for (std::size_t index = 0; index < to.size(); ++index)
            std::memcpy(to[index].data(), from[index].data(), to[index].size());
        benchmark::ClobberMemory();
    };
    for ([[maybe_unused]] auto iteration : state) {
        copy(copies, columns);
        columns.front().back() = 2;
        copy(columns, copies);
    }
    expect(state, columns.front().back() == 1);
}

/// One edit of each kind, all undone. Half of the entities are roots, and the others the children of one.
void edit_and_undo(benchmark::State& state, std::size_t count) {
    World world;
    const Entity parent = world.spawn(Transform{});
    std::vector<Entity> entities;
    for (std::size_t index = 0; index < count; ++index) {
        entities.push_back(index % 2 == 0 ? world.spawn(Transform{}, Name{"root"})
                                          : world.spawn_child(parent, Name{"child"}));
        world.identify(entities.back());
    }
    Edits edits(world);
    const std::vector<Entity> roots = edits.roots();
    bool done = true;
    RandomStream random(1);
    for ([[maybe_unused]] auto iteration : state) {
        const std::size_t pair = std::size_t{2} * random.below(static_cast<std::uint32_t>(count / 2));
        const Entity root = entities[pair], child = entities[pair + 1];
        done &= edits.set(root, "orrery.Transform", "position.x", 1) && edits.add(child, "orrery.Layers") &&
                edits.create("new", {{}, root}) && edits.duplicate(child) && edits.reparent(root, {parent, child}) &&
                edits.set_active(child, false) && edits.destroy(child) && edits.destroy(root);
        while (done && edits.undo_label()) done = static_cast<bool>(edits.undo());
    }
    expect(state, done && world.entity_count() == count + 1 && edits.roots() == roots);
}

} // namespace

void add_saves() {
    enter("edit_and_undo_100k", "orrery", edit_and_undo, 100'000);
    enter("edit_and_undo_100k", "orrery_1k", edit_and_undo, 1'000);

    for (const bool forest : {false, true}) {
        for (const bool churn : {false, true}) {
            const std::string name =
                std::string("checkpoint_") + (forest ? "forest_" : "") + (churn ? "churn_" : "") + "100k";
            enter(name, "orrery", checkpoint, Case{100'000, forest}, churn);
            enter(name, "memcpy", copy_bytes, Case{100'000, forest});
        }
    }

    const std::pair<std::string, Case> cases[] = {
        {"100k", {100'000, false}}, {"forest_100k", {100'000, true}}, {"1m", {1'000'000, false}}};
    for (const auto& [name, work] : cases) {
        enter("save_" + name, "orrery", save<InOrrery>, work);
        enter("save_" + name, "entt_snapshot", save<InEntt>, work);
        enter("load_" + name, "orrery", load<InOrrery>, work);
        enter("load_" + name, "entt_snapshot", load<InEntt>, work);
    }
}

} // namespace orrery::bench
