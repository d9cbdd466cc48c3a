// Holds the hierarchy against a tree of structs with a recursive product in double precision.

#include "fixtures.h"

#include <orrery/platform/worker_pool.h>
#include <orrery/testing/geometry.h>
#include <orrery/world/detail/state_parts.h>

#include <glm/ext/matrix_transform.hpp>

#include <unordered_map>

namespace orrery::fixtures {
namespace {

using testing::near;
using testing::random_transform;

glm::dmat4 matrix_of(const Transform& transform) {
    return glm::translate(glm::dmat4(1), glm::dvec3(transform.position)) *
           glm::mat4_cast(glm::dquat(transform.rotation)) * glm::scale(glm::dmat4(1), glm::dvec3(transform.scale));
}

/// Applies each random change to a world and to the model.
class Trial {
public:
    explicit Trial(std::uint64_t seed) : random_(seed) {}

    World& world() { return world_; }

    void spawn_tree(std::uint32_t size, Entity under) {
        const std::size_t first = living_.size();
        spawn(under);
        // Mostly bushes; now and then a small tree is a chain with the odd fork.
        const bool chain = size <= 100 && random_.chance(0.1F);
        for (std::uint32_t made = 1; made < size; ++made) {
            spawn(living_[first + (chain && random_.chance(0.97F) ? made - 1 : random_.below(made))]);
        }
    }

    void change(std::size_t target_size) {
        if (living_.size() < target_size) spawn_tree(1 + random_.below(80), random_.chance(0.5F) ? pick() : Entity{});
        const Entity entity = pick();
        switch (random_.below(12)) {
        case 0: return destroy(entity, ChildPolicy::Destroy);
        case 1: return destroy(entity, ChildPolicy::Detach);
        case 2: return reparent(entity, pick(), KeepTransform::Local);
        case 3: return reparent(entity, pick(), KeepTransform::World);
        case 4: return reparent(entity, {}, random_.chance(0.5F) ? KeepTransform::World : KeepTransform::Local);
        case 5: return world_.add(entity, Bounds{{glm::vec3(-1), testing::random_vector(random_, 0, 2)}}), void();
        case 6: return world_.remove<Bounds>(entity), void();
        case 7: return world_.set_active(entity, !(nodes_[entity].switched_off = random_.chance(0.3F))), void();
        default: return write(entity);
        }
    }

    void write_roots() {
        for (const Entity entity : living_) {
            if (!nodes_[entity].parent && random_.chance(0.9F)) write(entity);
        }
    }

    void check() {
        ASSERT_EQ(world_.entity_count(), nodes_.size());
        std::size_t active = 0;
        for (const auto& [entity, node] : nodes_) {
            if (!node.parent) check_subtree(entity, glm::dmat4(1), true, active);
        }
        ASSERT_EQ((world_.query<const Transform, const WorldTransform>().count()), active);
    }

private:
    struct Node {
        glm::dmat4 local;
        Entity parent;
        std::vector<Entity> children;
        std::size_t position;
        bool switched_off = false;
    };

    Entity pick() {
        return living_.empty() ? Entity{} : living_[random_.below(static_cast<std::uint32_t>(living_.size()))];
    }

    glm::dmat4 world_of(Entity entity) {
        return entity ? world_of(nodes_[entity].parent) * nodes_[entity].local : glm::dmat4(1);
    }

    void spawn(Entity parent) {
        const Transform local = random_transform(random_);
        const Entity entity = parent ? world_.spawn_child(parent, local) : world_.spawn(local);
        nodes_[entity] = {matrix_of(local), parent, {}, living_.size()};
        living_.push_back(entity);
        if (parent) nodes_[parent].children.push_back(entity);
    }

    void write(Entity entity) {
        const Transform local = *world_.edit<Transform>(entity) = random_transform(random_);
        world_.remove<Shear>(entity);
        nodes_[entity].local = matrix_of(local);
    }

    void move_in_model(Entity entity, Entity parent, KeepTransform keep) {
        Node& node = nodes_[entity];
        if (node.parent == parent) return;
        if (keep == KeepTransform::World) node.local = glm::inverse(world_of(parent)) * world_of(entity);
        if (node.parent) std::erase(nodes_[node.parent].children, entity);
        if (parent) nodes_[parent].children.push_back(entity);
        node.parent = parent;
    }

    void reparent(Entity entity, Entity parent, KeepTransform keep) {
        bool cycle = false;
        for (Entity above = parent; above; above = nodes_[above].parent) cycle |= above == entity;
        ASSERT_EQ(static_cast<bool>(world_.set_parent(entity, parent, keep)), !cycle);
        if (!cycle) move_in_model(entity, parent, keep);
    }

    void destroy(Entity entity, ChildPolicy children) {
        world_.destroy(entity, children);
        for (const Entity child : std::vector(nodes_[entity].children)) {
            children == ChildPolicy::Detach ? move_in_model(child, {}, KeepTransform::World) : destroy(child, children);
        }
        move_in_model(entity, {}, KeepTransform::Local);
        nodes_[living_.back()].position = nodes_[entity].position;
        living_[nodes_[entity].position] = living_.back();
        living_.pop_back();
        nodes_.erase(entity);
    }

    void check_subtree(Entity entity, const glm::dmat4& above, bool above_active, std::size_t& active_count) {
        const Node& node = nodes_.at(entity);
        const glm::dmat4 expected = above * node.local;
        const bool active = above_active && !node.switched_off;
        active_count += active ? 1 : 0;
        const WorldTransform& actual = *world_.get<WorldTransform>(entity);
        ASSERT_TRUE(near(actual.matrix(), expected, 1e-3)) << to_string(entity);
        ASSERT_EQ(world_.parent(entity), node.parent);
        ASSERT_TRUE(std::ranges::equal(world_.children(entity), node.children));
        ASSERT_EQ(world_.active(entity), active);
        const Bounds* const bounds = world_.get<Bounds>(entity);
        ASSERT_EQ(world_.has<WorldBounds>(entity), bounds != nullptr);
        if (bounds) ASSERT_EQ(*world_.get<WorldBounds>(entity), bounds->transformed(actual));
        for (const Entity child : node.children) check_subtree(child, expected, active, active_count);
    }

    RandomStream random_;
    World world_;
    std::unordered_map<Entity, Node> nodes_;
    std::vector<Entity> living_;
};

class HierarchyModel : public ::testing::TestWithParam<std::uint64_t> {};

TEST_P(HierarchyModel, AgreesOnEachOfThousandsOfTicks) {
    Trial trial(GetParam());
    for (std::size_t tick = 0; tick < 2000 && !HasFailure(); ++tick) {
        // The world swells and shrinks, so holes are made, filled and closed.
        const std::size_t size = tick % 500 < 40 ? 900 : 60;
        for (std::size_t count = tick % 8; count > 0; --count) trial.change(size);
        trial.world().propagate();
        trial.check();
    }
}

TEST_P(HierarchyModel, ThreadsGiveTheSameBitsAsOne) {
    const std::unique_ptr<WorkerPool> workers = *WorkerPool::create(4);
    Trial serial(GetParam());
    Trial parallel(GetParam());
    const Watch<Changed<WorldTransform>, Changed<WorldBounds>> marked_from_threads(parallel.world());
    for (Trial* trial : {&serial, &parallel}) {
        trial->spawn_tree(9000, {});
        for (int tree = 0; tree < 100; ++tree) trial->spawn_tree(70, {});
    }
    for (int tick = 0; tick < 5; ++tick) {
        for (Trial* trial : {&serial, &parallel}) {
            for (int count = 0; count < 400; ++count) trial->change(16'000);
            trial->write_roots();
        }
        serial.world().propagate();
        parallel.world().propagate(workers.get());
        ASSERT_EQ(detail::hash_world(serial.world()), detail::hash_world(parallel.world()));
    }
    parallel.check();
}

TEST_P(HierarchyModel, TheBitsDoNotDependOnWhatElseWasDirty) {
    Trial stepwise(GetParam());
    Trial at_once(GetParam());
    for (int count = 0; count < 500; ++count) {
        stepwise.change(500);
        stepwise.world().propagate();
        at_once.change(500);
    }
    at_once.world().propagate();
    EXPECT_EQ(detail::hash_world(stepwise.world()), detail::hash_world(at_once.world()));
}

INSTANTIATE_TEST_SUITE_P(Seeds, HierarchyModel, ::testing::Range<std::uint64_t>(0, 3));

} // namespace
} // namespace orrery::fixtures
