#include "viewport/bounds.h"
#include "viewport/camera.h"
#include "viewport/handles_mover.h"
#include "viewport/markers.h"
#include "viewport/picking.h"

#include <orrery/app/app.h>
#include <orrery/assets/shapes.h>
#include <orrery/core/random.h>
#include <orrery/scene/mesh.h>
#include <orrery/scene/suspended.h>
#include <orrery/world/accessor.h>

#include <glm/matrix.hpp>
#include <gtest/gtest.h>

#include <algorithm>
#include <limits>

namespace orrery::editor::viewport {
namespace {

constexpr glm::dvec2 picture{640, 400};
constexpr double reach = 90;

glm::vec3 any_point(RandomStream& random, float limit) {
    return {random.between(-limit, limit), random.between(-limit, limit), random.between(-limit, limit)};
}

glm::dvec2 any_pixel(RandomStream& random) {
    return picture * glm::dvec2{random.unit(), random.unit()};
}

/// Uneven or not, and mirrored or not.
Transform any_transform(RandomStream& random, float limit) {
    Transform transform = Transform::at(any_point(random, limit));
    transform.rotation = glm::angleAxis(random.between(-3, 3), glm::normalize(any_point(random, 1)));
    transform.scale = 1.25F + (random.chance(0.5F) ? any_point(random, 0.7F) : glm::vec3(random.between(-0.7F, 0.7F)));
    if (random.chance(0.3F)) transform.scale[static_cast<int>(random.below(3))] *= -1;
    return transform;
}

View any_view(RandomStream& random) {
    return {.eye = glm::normalize(any_point(random, 1)) * random.between(9, 16),
            .target = any_point(random, 2),
            .field_of_view = random.between(0.6F, 1.3F)};
}

HandleFrame any_frame(RandomStream& random) {
    glm::dmat3 axes((any_transform(random, 0).matrix() * any_transform(random, 0).matrix()).matrix());
    for (int axis = 0; axis < 3; ++axis) axes[axis] = glm::normalize(axes[axis]);
    return {any_point(random, 2), axes};
}

/// A world that has assets, seen from the front.
class ViewportWorld : public ::testing::Test {
protected:
    Entity spawn(Mesh mesh, const Transform& placement = {}) {
        return *spawn_mesh(world, app.assets().add("mesh " + std::to_string(world.entity_count()), std::move(mesh)),
                           placement);
    }

    Entity picked_at(glm::dvec3 point) {
        world.propagate();
        return pick(world, front, *front.project(point)).value_or(Pick{}).entity;
    }

    App app;
    World& world = app.world();
    Lens front{{.eye = {0, 0, 10}}, picture};
    RandomStream random{7};
};

TEST(ViewportLens, AgreesWithTheRenderer) {
    RandomStream random(1);
    for (int round = 0; round < 300; ++round) {
        View view = any_view(random);
        if (round % 10 == 0) view.eye = view.target + glm::vec3(0, 12, 0);
        const Lens lens(view, picture);
        const glm::dvec2 pixel = any_pixel(random);
        const glm::dvec3 point = lens.eye + lens.ray(pixel) * double{random.between(1, 30)};
        EXPECT_LT(glm::distance(*lens.project(point), pixel), 1e-6);
        EXPECT_LT(glm::distance(glm::dvec2(*view.project(point, 1.6F)) * picture, pixel), 0.01);
        EXPECT_FALSE(lens.project(2.0 * lens.eye - point));
        const glm::dvec3 way = any_point(random, 1);
        EXPECT_LT(glm::distance((*lens.project(point + way * 1e-7) - pixel) * 1e7, lens.velocity(point, way)), 0.01);
    }
}

TEST(ViewportCamera, TakesOverAViewAndFramesABox) {
    RandomStream random(2);
    const WorldOrigin origin{{1e9, 0, -5e8}};
    for (int round = 0; round < 100; ++round) {
        View view = any_view(random);
        if (round % 10 == 0) view = {view.target + glm::vec3(0, 9, 0), view.target, any_point(random, 1)};
        OrbitCamera camera(view, origin);
        EXPECT_LT(glm::distance(*Lens(camera.view(origin), picture).project({1, 2, 0}),
                                *Lens(view, picture).project({1, 2, 0})),
                  0.02);
        camera.look({0.3, 0.2});
        camera.refocus(3);
        EXPECT_LT(glm::distance(camera.view(origin).eye, view.eye), 1e-4);

        Box box;
        box.enclose(any_point(random, 50));
        box.enclose(any_point(random, 50));
        camera.frame(box, origin, 1.6);
        double widest = 0;
        for (int corner = 0; corner < 8; ++corner) {
            const glm::dvec2 pixel = Lens(camera.view(origin), picture).project(corner_of(box, corner)).value();
            const glm::dvec2 aside = glm::abs(2.0 * pixel / picture - 1.0);
            widest = std::max({widest, aside.x, aside.y});
        }
        EXPECT_LT(widest, 0.81);
        EXPECT_GT(widest, 0.4);
    }
}

struct PlacedTriangle {
    Entity entity;
    std::array<glm::dvec3, 3> corners; // Anticlockwise from the side that is drawn.
};

std::vector<PlacedTriangle> all_triangles(World& world) {
    std::vector<PlacedTriangle> triangles;
    world.query<const MeshInstance>().each([&](Entity entity, const MeshInstance& instance) {
        const Primitive& part = world.resource<Assets>().get(instance.mesh)->primitives[0];
        const auto* const copies = world.get<MeshCopies>(entity);
        for (const Affine& copy : copies ? copies->matrices : std::vector<Affine>(1)) {
            const Affine matrix = world.compute_world_transform(entity) * copy;
            for (std::size_t first = 0; first < part.indices.size(); first += 3) {
                std::array<glm::dvec3, 3> corners{};
                for (std::size_t corner = 0; corner < 3; ++corner)
                    corners[corner] = matrix.transform_point(part.positions[part.indices[first + corner]]);
                if (glm::determinant(matrix.matrix()) < 0) std::swap(corners[0], corners[1]);
                triangles.push_back({entity, corners});
            }
        }
    });
    return triangles;
}

TEST_F(ViewportWorld, PickingAgreesWithTestingEveryTriangle) {
    std::vector<Entity> entities;
    for (int index = 0; index < 30; ++index) {
        const Entity entity = spawn(index % 10 ? box_mesh({1, 2, 1}) : sphere_mesh(1), any_transform(random, 4));
        if (index % 4 == 3) ASSERT_TRUE(world.set_parent(entity, entities[random.below(index)]));
        if (index % 7 == 1)
            world.add(entity, MeshCopies{{any_transform(random, 2).matrix(), any_transform(random, 2).matrix()}});
        entities.push_back(entity);
    }
    world.propagate();
    const std::vector<PlacedTriangle> triangles = all_triangles(world);
    int hits = 0;
    int enclosed = 0;
    for (int round = 0; round < 120; ++round) {
        const Lens lens(any_view(random), picture);
        const glm::dvec2 pixel = (any_pixel(random) + picture / 2.0) / 2.0;
        const glm::dvec2 low = any_pixel(random) / 2.0;
        const glm::dvec2 high = picture - any_pixel(random) / 2.0;
        Pick nearest{.depth = 1e30};
        std::vector<Entity> within = entities;
        for (const auto& [entity, corners] : triangles) {
            const glm::dmat3 system(corners[1] - corners[0], corners[2] - corners[0], -lens.ray(pixel));
            const glm::dvec3 solved = glm::inverse(system) * (lens.eye - corners[0]);
            if (glm::determinant(system) > 1e-12 && solved.x >= 0 && solved.y >= 0 && solved.x + solved.y <= 1 &&
                solved.z >= lens.near_plane && solved.z < nearest.depth)
                nearest = {entity, solved.z};
            for (const glm::dvec3 corner : corners) {
                const glm::dvec2 at = lens.project(corner).value_or(glm::dvec2(-1));
                if (at != glm::clamp(at, low, high)) std::erase(within, entity);
            }
        }
        const Pick found = pick(world, lens, pixel).value_or(Pick{.depth = 1e30});
        EXPECT_EQ(found.entity, nearest.entity);
        EXPECT_NEAR(found.depth, nearest.depth, 1e-3);
        hits += found.entity ? 1 : 0;

        // One copy is enough for those that have several.
        std::vector<Entity> boxed = pick_within(world, lens, low, high);
        std::erase_if(boxed,
                      [&](Entity each) { return world.has<MeshCopies>(each) && !std::ranges::count(within, each); });
        std::ranges::sort(boxed);
        EXPECT_EQ(boxed, within);
        enclosed += static_cast<int>(within.size());
    }
    EXPECT_GT(hits, 40);
    EXPECT_GT(enclosed, 300);
}

TEST_F(ViewportWorld, WhatIsNotDrawnIsNotPicked) {
    const Entity behind = spawn(box_mesh(glm::vec3(1)));
    const Entity group = world.spawn(Transform{});
    const Entity cover = spawn(box_mesh(glm::vec3(1)), Transform::at(0, 0, 3));
    ASSERT_TRUE(world.set_parent(cover, group));
    world.remove<Bounds>(cover);
    EXPECT_EQ(picked_at({}), cover);
    world.add(cover, Appearance{.visible = false});
    EXPECT_EQ(picked_at({}), behind);
    world.remove<Appearance>(cover);
    world.add(group, RenderingSuspended{});
    EXPECT_EQ(picked_at({}), behind);
    world.remove<RenderingSuspended>(group);
    world.set_active(group, false);
    EXPECT_EQ(picked_at({}), behind);
    world.set_active(group, true);
    world.edit<Transform>(cover)->position.x = std::numeric_limits<float>::quiet_NaN();
    EXPECT_EQ(picked_at({}), behind);

    // From inside, only a double-sided material shows.
    const Entity room = spawn(box_mesh(Box{{-9, -9, 5}, {9, 9, 15}}));
    EXPECT_EQ(picked_at({}), behind);
    world.add(room, Appearance{.material = app.assets().add("both", Material{.double_sided = true})});
    EXPECT_EQ(picked_at({}), room);
}

TEST_F(ViewportWorld, EveryKindOfPrimitiveIsPicked) {
    const auto picks = [&](PrimitiveMode mode, SharedArray<glm::vec3> points, glm::dvec3 at) {
        const Entity entity = spawn({.primitives = {{.mode = mode, .positions = std::move(points)}}});
        const bool hit = picked_at(at) == entity;
        world.set_active(entity, false);
        return hit;
    };
    const SharedArray<glm::vec3> round{{0, 0, 0}, {2, 0, 0}, {2, 2, 0}, {0, 2, 0}};
    EXPECT_TRUE(picks(PrimitiveMode::TriangleFan, round, {0.3, 1.7, 0}));
    EXPECT_FALSE(picks(PrimitiveMode::Triangles, round, {0.3, 1.7, 0}));
    EXPECT_TRUE(picks(PrimitiveMode::TriangleStrip, {round[0], round[1], round[3], round[2]}, {1.7, 1.7, 0}));
    EXPECT_TRUE(picks(PrimitiveMode::Points, round, {2.04, 2, 0}));
    EXPECT_FALSE(picks(PrimitiveMode::Points, round, {1, 0, 0}));
    EXPECT_TRUE(picks(PrimitiveMode::Lines, round, {1, -0.04, 0}));
    EXPECT_FALSE(picks(PrimitiveMode::Lines, round, {2, 1, 0}));
    EXPECT_TRUE(picks(PrimitiveMode::LineStrip, round, {2, 1, 0}));
    EXPECT_FALSE(picks(PrimitiveMode::LineStrip, round, {0, 1, 0}));
    EXPECT_TRUE(picks(PrimitiveMode::LineLoop, round, {0, 1, 0}));
}

TEST_F(ViewportWorld, ADeformedMeshIsWhereItsJointsAndWeightsPutIt) {
    Mesh mesh = box_mesh(glm::vec3(1));
    Primitive& part = mesh.primitives[0];
    const std::size_t count = part.positions.size();
    part.joints = {std::vector<glm::u16vec4>(count, {0, 1, 0, 0})};
    part.weights = {std::vector<glm::vec4>(count, {1, 1, 0, 0})};
    part.targets = {{.positions = std::vector<glm::vec3>(count, {0, 2, 0})}};
    mesh.morph_weights = {0};
    const Entity body = spawn(mesh);
    world.edit<MeshInstance>(body)->skin = app.assets().add("skin", Skin{.inverse_bind_matrices = {{}, {}}});
    world.add(body, SkinJoints{{world.spawn(Transform::at(6, 0, 0)), Entity{}}});
    EXPECT_EQ(picked_at({3, 0, 0}), body);
    EXPECT_FALSE(picked_at({}));
    world.add(body, MorphWeights{{1}});
    EXPECT_EQ(picked_at({3, 2, 0}), body);
    EXPECT_EQ(box_around(world, std::array{body}), (Box{{2.5F, 1.5F, -0.5F}, {3.5F, 2.5F, 0.5F}}));
}

TEST_F(ViewportWorld, PartsLeadToTheirOutermostInstance) {
    std::vector<Entity> entities{world.spawn(Transform{})};
    for (std::uint32_t index = 1; index < 300; ++index) {
        const Entity entity = world.spawn_child(entities[index - 1 - random.below(std::min(index, 5U))]);
        if (random.chance(0.8F)) random.chance(0.5F) ? world.add(entity, ModelPart{}) : world.add(entity, PrefabPart{});
        if (random.chance(0.3F)) world.add(entity, PrefabInstance{});
        entities.push_back(entity);
    }
    for (std::uint32_t index = 1; index < 300; ++index) std::swap(entities[index], entities[random.below(index)]);
    const std::vector<Entity> outermost = outermost_of(world, entities);
    for (std::size_t index = 0; index < entities.size(); ++index)
        EXPECT_EQ(outermost[index], nesting_of(world, entities[index]).front());
    EXPECT_NE(outermost, entities);
}

TEST_F(ViewportWorld, MarkersAreCappedToCamerasLightsAndTheNearest) {
    std::vector<Entity> expected{world.spawn(Transform::at(0, 0, -5000), Camera{}),
                                 world.spawn(Transform::at(0, 0, -4000), Lighting{})};
    expected.resize(2000);
    for (std::size_t index = 0; index < 1998; ++index) {
        const std::size_t rank = index * 773 % 1998;
        expected[2 + rank] = world.spawn(Transform::at(0, 0, -static_cast<float>(rank)));
    }
    expected.resize(most_markers);
    world.spawn(Transform::at(0, 0, 20));
    world.spawn(Transform::at(50, 0, 1));
    spawn(box_mesh(glm::vec3(1)), Transform::at(0, 0, 1));
    world.propagate();
    std::vector<Entity> found;
    for (const Marker& marker : find_markers(world, front)) found.push_back(marker.entity);
    EXPECT_EQ(found, expected);
}

TEST(ViewportHandles, WhatIsMovedStaysUnderThePointer) {
    RandomStream random(3);
    for (int round = 0; round < 200; ++round) {
        const Lens lens(any_view(random), picture);
        const HandleFrame frame = any_frame(random);
        const Handles handles(Tool::Move, frame, lens, reach);
        for (const HandleShape& shape : handles.shapes()) {
            glm::dvec3 amounts = any_point(random, 1);
            for (int axis = 0; axis < 3; ++axis) amounts[axis] *= involves(shape.grip, axis) ? 1 : 0;
            const glm::dvec3 shift =
                shape.grip == Grip::Centre ? lens.right * amounts.x + lens.up * amounts.y : frame.axes * amounts;
            const glm::dvec3 held = frame.pivot + shift * 0.3;
            HandleDrag drag(handles, shape.grip, *lens.project(held));
            drag.follow(*lens.project(held + shift), false);
            EXPECT_LT(glm::distance(drag.motion().shift, shift), 1e-6);
            EXPECT_EQ(drag.motion().linear, glm::dmat3(1));
        }
    }
}

TEST(ViewportHandles, FollowingARingTurnsAboutItsAxis) {
    RandomStream random(4);
    for (int round = 0; round < 200; ++round) {
        const Lens lens(any_view(random), picture);
        const HandleFrame frame = any_frame(random);
        const int index = round % 3;
        const glm::dvec3 axis = frame.axes[index];
        const glm::dvec3 to_eye = glm::normalize(lens.eye - frame.pivot);
        const Handles handles(Tool::Rotate, frame, lens, reach);
        if (handles.shapes().empty()) continue;
        const auto on_ring = [&](double angle) {
            const glm::dvec3 spoke = glm::angleAxis(angle, axis) * across(axis, to_eye);
            return handles.centre() +
                   lens.velocity(frame.pivot, spoke) * (reach * lens.depth(frame.pivot) / lens.focal);
        };
        // One that is seen edge on follows the pointer along a line.
        const bool flat = std::abs(glm::dot(axis, to_eye)) < 0.25;
        const double angle = flat ? 0.1 : random.between(-9, 9);
        HandleDrag drag(handles, static_cast<Grip>(index), on_ring(0));
        for (int step = 1; step <= 10; ++step) drag.follow(on_ring(angle * step / 10), false);
        const glm::dmat3 expected = glm::mat3_cast(glm::angleAxis(angle, axis));
        for (int column = 0; column < 3; ++column)
            EXPECT_LT(glm::distance(drag.motion().linear[column], expected[column]), flat ? 0.01 : 1e-6);
    }
}

TEST(ViewportHandles, AnyDragFromAnySideIsFiniteAndCanBeTakenBack) {
    RandomStream random(5);
    for (int round = 0; round < 300; ++round) {
        // Half look straight along an axis, or very nearly.
        const bool along = round % 2 == 0;
        const glm::vec3 eye = glm::mat3(10)[round / 6 % 3] + any_point(random, round % 4 ? 1e-4F : 0);
        const Lens lens(along ? View{.eye = eye} : any_view(random), picture);
        const Handles handles(static_cast<Tool>(round % 3), along ? HandleFrame{} : any_frame(random), lens, reach);
        if (along) EXPECT_EQ(handles.shapes().size(), 4U);
        for (const HandleShape& shape : handles.shapes()) {
            EXPECT_TRUE(handles.grip_at(shape.hold()));
            if (along) EXPECT_EQ(handles.grip_at(shape.hold()), shape.grip);
            HandleDrag drag(handles, shape.grip, shape.hold());
            for (const glm::dvec2 pixel : {handles.centre(), any_pixel(random), any_pixel(random) * -40.0}) {
                drag.follow(pixel, random.chance(0.5F));
                EXPECT_LT(glm::length(drag.motion().shift), 1e6);
                EXPECT_GT(glm::determinant(drag.motion().linear), 0);
                EXPECT_LT(glm::determinant(drag.motion().linear), 1e20);
            }
            HandleDrag brief(handles, shape.grip, shape.hold());
            brief.follow(shape.hold() + 7.0, false);
            brief.follow(shape.hold(), false);
            EXPECT_EQ(brief.motion(), Motion{});
        }
    }
}

TEST_F(ViewportWorld, WorldMatricesFollowAMotionUnderAnyParent) {
    Edits edits(world);
    for (int round = 0; round < 150; ++round) {
        std::vector<Entity> tops;
        std::vector<Transform> before;
        for (int index = 0; index <= round % 2 * 2; ++index) {
            Entity entity = world.spawn(any_transform(random, 1));
            for (std::uint32_t depth = random.below(3); depth > 0; --depth)
                entity = world.spawn_child(entity, any_transform(random, 1));
            if (random.chance(0.3F)) world.add(entity, Shear{{1, 0, 0, 0.4F, 1, 0, 0, -0.3F, 1}});
            tops.push_back(entity);
            before.push_back(*world.get<Transform>(entity));
        }
        world.propagate();
        const Tool tool = static_cast<Tool>(round % 3);
        const HandleFrame frame = *handle_frame(world, tops, tool == Tool::Scale || round % 5 ? tops[0] : Entity{});
        const Handles handles(tool, frame, Lens({frame.pivot + glm::dvec3(5, 6, 7), frame.pivot}, picture), reach);
        const HandleShape& shape = handles.shapes()[random.below(static_cast<std::uint32_t>(handles.shapes().size()))];
        std::vector<Affine> matrices(tops.size());
        std::ranges::transform(tops, matrices.begin(), [&](Entity top) { return world.compute_world_transform(top); });
        const bool sheared = world.has<Shear>(tops[0]);

        HandleDrag drag(handles, shape.grip, shape.hold());
        Transaction step(edits, "Drag");
        Mover mover(world, edits, tops, frame.pivot);
        for (int move = 0; move < 3; ++move) {
            drag.follow(shape.hold() + glm::dvec2(any_point(random, 20)), false);
            ASSERT_TRUE(mover.apply(drag.motion()));
        }
        ASSERT_TRUE(mover.finish());
        step.commit();
        for (std::size_t index = 0; index < tops.size(); ++index) {
            const glm::vec3 point = any_point(random, 1);
            const glm::dvec3 was = matrices[index].transform_point(point);
            const glm::dvec3 now = world.compute_world_transform(tops[index]).transform_point(point);
            EXPECT_LT(
                glm::distance(now, frame.pivot + drag.motion().linear * (was - frame.pivot) + drag.motion().shift),
                1e-3);
        }
        if (tops.size() == 1) {
            const Transform& after = *world.get<Transform>(tops[0]);
            if (tool != Tool::Move) EXPECT_EQ(after.position, before[0].position);
            if (tool != Tool::Rotate) EXPECT_EQ(after.rotation, before[0].rotation);
            if (tool != Tool::Rotate) EXPECT_EQ(world.has<Shear>(tops[0]), sheared);
        }
        ASSERT_TRUE(edits.undo());
        for (std::size_t index = 0; index < tops.size(); ++index) {
            EXPECT_EQ(*world.get<Transform>(tops[index]), before[index]);
            EXPECT_EQ(world.compute_world_transform(tops[index]), matrices[index]);
        }
    }
}

TEST_F(ViewportWorld, AShearComesOnlyWhileItIsNeeded) {
    Edits edits(world);
    const std::array tops{world.spawn_child(world.spawn(Transform{.scale = {3, 1, 1}}), Transform{}),
                          world.spawn_child(world.spawn(Transform{.scale = {0, 1, 1}}), Transform{})};
    for (const double angle : {0.5, -0.5}) {
        world.propagate();
        Mover mover(world, edits, tops, {});
        EXPECT_EQ(mover.stuck(), 1U);
        ASSERT_TRUE(mover.apply({glm::mat3_cast(glm::angleAxis(angle, glm::dvec3(0, 0, 1)))}));
        ASSERT_TRUE(mover.finish());
        EXPECT_EQ(world.has<Shear>(tops[0]), angle > 0);
        EXPECT_EQ(*world.get<Transform>(tops[1]), Transform{});
    }
}

TEST_F(ViewportWorld, TooManyEntitiesShareOneOutline) {
    std::vector<Entity> crowd(257);
    for (Entity& entity : crowd) entity = spawn(box_mesh(glm::vec3(1)));
    world.propagate();
    EXPECT_EQ(outlines_of(world, std::span(crowd).first(256)).size(), 256U);
    EXPECT_EQ(outlines_of(world, crowd).size(), 1U);
}

TEST_F(ViewportWorld, ACrowdIsOneStepAndObserversHearWhereItEnds) {
    Edits edits(world);
    std::vector<Entity> crowd(Mover::crowd + 1);
    world.spawn_many(crowd, Transform{});
    world.propagate();
    AnyValue heard;
    const WriteObserver observer(world, [&](const FieldWrite& write) { heard = write.after; });
    Transaction step(edits, "Move");
    Mover mover(world, edits, crowd, {});
    for (const double x : {1, 2, 3}) {
        ASSERT_TRUE(mover.apply({.shift = {x, 0, 0}}));
        EXPECT_EQ(world.get<Transform>(crowd[7])->position.x, x);
    }
    ASSERT_TRUE(mover.finish());
    step.commit();
    EXPECT_EQ(heard, AnyValue::list({3.0, 0.0, 0.0}));
    ASSERT_TRUE(edits.undo());
    EXPECT_EQ(*world.get<Transform>(crowd[7]), Transform{});
    EXPECT_FALSE(edits.undo_label());
    ASSERT_TRUE(edits.redo());
    EXPECT_EQ(*world.get<Transform>(crowd[7]), Transform::at(3, 0, 0));
}

} // namespace
} // namespace orrery::editor::viewport
