#include "camera.h"
#include "interpolation.h"

#include <orrery/testing/geometry.h>
#include <orrery/testing/stage.h>

namespace orrery::testing {
namespace {

using rendering::CameraRig;
using rendering::interpolate;

::testing::AssertionResult same(const Affine& actual, const Affine& expected) {
    return near(actual.matrix(), expected.matrix());
}

constexpr Affine sheared{{{{1, 0.7F, 0, 0}, {0, 1, -0.4F, 0}, {0.2F, 0, 1, 0}}}};

TEST(Interpolation, TheEndsAndRestAreExact) {
    RandomStream random(1);
    for (int round = 0; round < 200; ++round) {
        const Affine from = random_transform(random).matrix() * sheared;
        const Affine to = random_transform(random).matrix();
        EXPECT_EQ(interpolate(from, to, 0), from);
        EXPECT_EQ(interpolate(from, to, 1), to);
        EXPECT_EQ(interpolate(from, from, 0.3F), from);
        EXPECT_TRUE(near(interpolate(from, to, 1e-6F).matrix(), from.matrix(), 1e-4));
        EXPECT_TRUE(near(interpolate(from, to, 1 - 1e-6F).matrix(), to.matrix(), 1e-4));
    }
}

TEST(Interpolation, ATurnKeepsScaleMirrorAndShear) {
    const glm::vec3 axis = glm::normalize(glm::vec3(1, 2, -1));
    for (const Affine& shape : {Affine{}, scaled(2, 1, 5), scaled(-1, 1), scaled(-1, -2, -3), sheared, scaled(0, 1),
                                scaled(1, 0), scaled(1, 1, 0)}) {
        for (const float angle : {1e-3F, 0.5F, -3.0F}) {
            const Affine from = at(1) * turned(2, {0, 1, 0}) * shape;
            const Affine to = at(5) * turned(angle, axis) * turned(2, {0, 1, 0}) * shape;
            EXPECT_TRUE(
                same(interpolate(from, to, 0.25F), at(2) * turned(angle / 4, axis) * turned(2, {0, 1, 0}) * shape));
        }
    }
}

TEST(Interpolation, ScaleChangesEvenlyAlsoFromNothingAndThroughZero) {
    const Affine tilt = turned(1, {1, 0, 0});
    EXPECT_TRUE(same(interpolate(scaled(1, 1), turned(1) * scaled(3, 5), 0.5F), turned(0.5F) * scaled(2, 3)));
    EXPECT_TRUE(same(interpolate(scaled(0, 0, 0), tilt, 0.5F), tilt * scaled(0.5F, 0.5F, 0.5F)));
    EXPECT_TRUE(same(interpolate(tilt * scaled(1, 0, 0), tilt * scaled(3, 0, 0), 0.5F), tilt * scaled(2, 0, 0)));
    EXPECT_TRUE(same(interpolate(tilt, tilt * scaled(-1, 1), 0.25F), tilt * scaled(0.5F, 1)));
    EXPECT_TRUE(same(interpolate(tilt * scaled(1, -1), tilt, 0.25F), tilt * scaled(1, -0.5F)));
    EXPECT_TRUE(rendering::finite(interpolate(scaled(1e30F, 1e-35F), turned(pi), 0.5F)));
}

TEST_F(Pictures, ALerpIsDrawnHalfWayAndATurnKeepsItsLength) {
    const Handle<Mesh> mesh = this->mesh(square(paint(red)));
    spawn(mesh, at(-3.5F, 3.5F), at(2.5F, 3.5F));
    spawn(mesh, turned(-1.4F) * scaled(6, 1), turned(1.4F) * scaled(6, 1));
    // Out of view at both ticks.
    spawn(mesh, at(-100, -3.5F), at(101, -3.5F));
    for (const Interpolator where : {Interpolator::Compute, Interpolator::Cpu}) {
        use({.interpolator = where, .shadow_size = 0});
        draw(0);
        EXPECT_EQ(row(3.5F), "rr..............");
        draw(1);
        EXPECT_EQ(row(3.5F), "............rr..");
        draw(0.5F);
        EXPECT_EQ(row(3.5F), "......rr........");
        EXPECT_EQ(row(0), "..rrrrrrrrrrrr..");
        EXPECT_EQ(row(-3.5F), "........rr......");
    }
}

TEST_F(Pictures, ComputeAndCpuAgree) {
    RandomStream random(7);
    const Handle<Material> material = add(Material{.metallic = 0, .double_sided = true});
    const Handle<Mesh> rigid = mesh(square(material));
    Primitive bent = square(material);
    bent.joints = {at_each_corner(glm::u16vec4(0))};
    bent.weights = {at_each_corner(glm::vec4(1, 0, 0, 0))};
    const MeshInstance skinned{mesh(bent), add(Skin{.inverse_bind_matrices = {at(0.3F) * turned(1)}})};
    const std::array shapes{Affine{},     sheared,         scaled(-1, 1),   scaled(1, -1),
                            scaled(0, 1), scaled(1, 1, 0), scaled(0, 0, 0), scaled(1, 0, 0)};
    // Each pair of shapes has a place of its own. There are more than one group of the shader takes.
    for (std::size_t index = 0; index < 128; ++index) {
        const auto pose = [&](std::size_t shape) {
            const glm::vec3 place = glm::vec3(index % 12, index / 12, 0) - glm::vec3(5.5F, 5, 0);
            return Transform{place * 0.65F + random_vector(random, -0.1F, 0.1F), random_transform(random).rotation,
                             random_vector(random, 0.3F, 0.7F)}
                       .matrix() *
                   shapes[shape % 8];
        };
        const Affine from = pose(index);
        const Entity entity = spawn(rigid, from, pose(index / 8));
        if (index % 3 == 1) snapshot.set(entity, MeshCopies{{at(0.4F) * sheared, turned(2) * scaled(-1, 0.3F)}});
        if (index % 3 != 2) continue;
        snapshot.set(entity, skinned);
        snapshot.set(entity, SkinJoints{{entity}});
    }
    frame.size = {192, 192};
    for (const float fraction : {0.2F, 0.75F}) {
        use({.interpolator = Interpolator::Cpu, .shadow_size = 0});
        draw(fraction);
        const Image reference = picture;
        use({.interpolator = Interpolator::Compute, .shadow_size = 0});
        draw(fraction);
        int lit = 0;
        int different = 0;
        for (std::size_t index = 0; index < picture.pixels.size(); ++index) {
            lit += reference.pixels[index].r > 50 ? 1 : 0;
            different += std::abs(reference.pixels[index].r - picture.pixels[index].r) > 2 ? 1 : 0;
        }
        EXPECT_GT(lit, 2000);
        EXPECT_LE(different, 4); // Rounding can move an edge across a sample.
    }
}

TEST_F(Pictures, JointsAreBlendedAndCarryVerticesIntoView) {
    Primitive primitive = square(paint(red));
    // Half from each set, with weights that have to be normalised.
    primitive.joints = {at_each_corner(glm::u16vec4(9, 0, 9, 9)), at_each_corner(glm::u16vec4(9, 9, 1, 9))};
    primitive.weights = {at_each_corner(glm::vec4(0, 2, 0, 0)), at_each_corner(glm::vec4(0, 0, 2, 0))};
    const MeshInstance instance{mesh(primitive), add(Skin{.inverse_bind_matrices = {Affine{}, at(1)}})};
    const Entity entity = spawn(instance.mesh, at(500));
    snapshot.set(entity, instance);
    snapshot.set(entity, SkinJoints{{spawn(at(-6), at(2)), spawn(at(-2), at(2))}});
    draw(0.5F);
    EXPECT_EQ(row(), "......rr........");
    EXPECT_EQ(visible_bounds(snapshot), (Box{{2, -0.5F, 0}, {3, 0.5F, 0}}));

    // The entity's own matrix stands in for a joint that the skeleton lacks, and for one that the skin lacks.
    snapshot.set_pose(entity, at(-4), at(-4));
    snapshot.set(entity, SkinJoints{{spawn(at(2), at(2))}});
    draw();
    EXPECT_EQ(row(), "......rr........");
    snapshot.set(entity, MeshInstance{instance.mesh, add(Skin{.inverse_bind_matrices = {at(-1)}})});
    draw();
    EXPECT_EQ(row(), "....rr..........");
    EXPECT_EQ(visible_bounds(snapshot), (Box{{-2, -0.5F, 0}, {-1, 0.5F, 0}}));
}

struct Following : ::testing::Test, Stage {
    Following() { snapshot.set(camera, Camera{.follow = target, .offset = {0, 3, 6}, .look_height = 1, .lag = 0.25F}); }

    View move_to(float x, float seconds, std::uint64_t snapped = 0) {
        snapshot.set_pose(target, at(x - 1), at(x + 1), snapped);
        return rig.view(snapshot, 0.5F, seconds, 1);
    }

    const Entity target = spawn(Affine{}, Affine{});
    const Entity camera{entities++, 0};
    CameraRig rig;
};

TEST_F(Following, TheCameraTrailsByTheSameAtAnyFrameRate) {
    for (const int rate : {4, 30, 240}) {
        rig.forget();
        View view = move_to(0, 0);
        EXPECT_EQ(view.eye, glm::vec3(0, 3, 6));
        const float step = 1 / static_cast<float>(rate);
        for (int frame = 1; frame <= rate / 2; ++frame) view = move_to(8 * step * static_cast<float>(frame), step);
        EXPECT_TRUE(near(view.eye, {4 - 2 * (1 - std::exp(-2.0F)), 3, 6}, 1e-4)) << rate;
        EXPECT_TRUE(near(view.target, {4, 1, 0}));
    }
}

TEST_F(Following, TheCameraJumpsWhenItsTargetSnapsOrTheEpochChanges) {
    move_to(0, 0.01F);
    EXPECT_EQ(move_to(100, 0.01F, 7).eye.x, 100);
    EXPECT_LT(move_to(200, 0.01F, 7).eye.x, 110);
    snapshot.set_epoch(1);
    EXPECT_EQ(move_to(300, 0.01F, 7).eye.x, 300);
    EXPECT_EQ(move_to(400, not_a_number, 7).eye.x, 300);
}

TEST_F(Following, TheCameraTrailsOnAcrossAShiftOfTheOrigin) {
    move_to(0, 0);
    move_to(3, 0.1F);
    const CameraRig before = rig;
    const View unshifted = move_to(5, 0.1F);
    rig = before;
    snapshot.set_origin({64, 0, 0});
    const View shifted = move_to(5 - 64, 0.1F);
    EXPECT_LT(unshifted.eye.x, 4);
    EXPECT_TRUE(near(shifted.eye, unshifted.shifted({64, 0, 0}).eye));
    EXPECT_EQ(shifted.target, unshifted.shifted({64, 0, 0}).target);
}

TEST_F(Following, APlacedCameraHasTheSameViewBeforeAndAfterAShiftOfTheOrigin) {
    const Entity fixed = spawn(at(1536), at(1536));
    snapshot.set(fixed, Camera{.priority = 1});
    const View before = rig.view(snapshot, 1, 0, 1);
    snapshot.set_origin({1536, 0, 0});
    snapshot.set_pose(fixed, at(0), at(0));
    EXPECT_EQ(rig.view(snapshot, 1, 0, 1), before.shifted({1536, 0, 0}));
}

TEST_F(Following, TheHighestCameraThatHasAPlaceIsUsedAndElseEverythingIsFramed) {
    const Entity fixed = spawn(at(0), at(4) * turned(pi / 2, {0, 1, 0}));
    snapshot.set(fixed, Camera{.field_of_view = 0.5F, .priority = 1});
    snapshot.set(Entity(entities++, 0), Camera{.priority = 2});
    const View view = rig.view(snapshot, 0.5F, 0, 1);
    EXPECT_EQ(view.eye, glm::vec3(2, 0, 0));
    EXPECT_TRUE(near(glm::normalize(view.target - view.eye), glm::normalize(glm::vec3(-1, 0, -1))));
    EXPECT_EQ(view.field_of_view, 0.5F);

    snapshot.erase(fixed);
    snapshot.erase(target);
    spawn(mesh(square()), at(7));
    EXPECT_EQ(rig.view(snapshot, 0.5F, 0, 2), View::framing({{6.5F, -0.5F, 0}, {7.5F, 0.5F, 0}}, 2));
}

TEST(Framing, HoldsEveryCornerAndWastesLittle) {
    RandomStream random(3);
    for (int round = 0; round < 100; ++round) {
        const glm::vec3 low = random_vector(random, -50, 50);
        const Box box{low, low + random_vector(random, 0, 20)};
        const float aspect = round % 2 == 0 ? 0.4F : 2.5F;
        const rendering::Eye eye(View::framing(box, aspect), aspect);
        float outermost = 0;
        for (const glm::vec3 corner : corners(box)) {
            const glm::vec4 clip = eye.to_clip() * glm::vec4(corner - eye.position, 1);
            EXPECT_LT(clip.z, clip.w);
            outermost = std::max({outermost, std::abs(clip.x / clip.w), std::abs(clip.y / clip.w)});
        }
        EXPECT_GT(outermost, 0.9F);
        EXPECT_LT(outermost, 1);
    }
    EXPECT_EQ(View::framing({}, 1), View::framing({glm::vec3(-1), glm::vec3(1)}, 1));
}

} // namespace
} // namespace orrery::testing
