#include <orrery/testing/stage.h>

namespace orrery::testing {
namespace {

using ::testing::AllOf;
using ::testing::Ge;
using ::testing::Le;

constexpr glm::u8vec4 red_texel{255, 0, 0, 255};
constexpr glm::u8vec4 green_texel{0, 255, 0, 255};
constexpr glm::u8vec4 blue_texel{0, 0, 255, 255};
constexpr glm::u8vec4 white_texel{255};

MaterialTexture texture_of(Stage& stage, std::uint32_t width, std::vector<glm::u8vec4> texels) {
    const auto height = static_cast<std::uint32_t>(texels.size() / width);
    return {.image = stage.add(Image{.width = width, .height = height, .pixels = std::move(texels)}),
            .sampler = {.magnify = TextureSampler::Filter::Nearest}};
}

auto about(int level) {
    return AllOf(Ge(level - 3), Le(level + 3));
}

TEST_F(Pictures, TexturesFollowTheirCoordinatesTransformAndSampler) {
    const MaterialTexture quarters = texture_of(*this, 2, {red_texel, green_texel, blue_texel, white_texel});
    float x = -3.5F;
    const auto show = [&](const auto& change) {
        Material material{.base_color_texture = quarters, .metallic = 0};
        change(material.base_color_texture);
        Primitive primitive = square(add(material));
        primitive.texcoords.push_back({{1, 1}, {0, 1}, {0, 0}, {1, 0}});
        spawn(mesh(primitive), at(x++));
    };
    show([](MaterialTexture&) {});
    show([](MaterialTexture& texture) { texture.texcoord = 1; });
    show([](MaterialTexture& texture) { texture.transform.offset = {0, 0.5F}; });
    show([](MaterialTexture& texture) { texture.transform.rotation = pi / 2; });
    show([](MaterialTexture& texture) { texture.transform.scale = {0.5F, 1}; });
    for (const TextureSampler::Wrap wrap : {TextureSampler::Wrap::MirroredRepeat, TextureSampler::Wrap::ClampToEdge}) {
        show([&](MaterialTexture& texture) {
            texture.transform.offset = {1, 0};
            texture.sampler.wrap_u = wrap;
        });
    }
    show([&](MaterialTexture& texture) { texture.image = add(Image{.width = 4, .height = 4}); });
    draw();
    EXPECT_EQ(row(0.25F), "rggrbwbrrrgrggww");
    EXPECT_EQ(row(-0.25F), "bwwbrgwgbbwbwwww");
}

TEST_F(Pictures, MipmapsAverageLightAndNotItsEncoding) {
    std::vector<glm::u8vec4> checks(std::size_t{64} * 64);
    for (int index = 0; index < 64 * 64; ++index) checks[index] = {(index + index / 64) % 2 * 255, 0, 0, 255};
    Material material{
        .base_color = {0, 0, 0, 1}, .emissive = {1, 1, 1}, .emissive_texture = texture_of(*this, 64, checks)};
    spawn(mesh(square(add(material))), at(-2));
    material.emissive_texture.sampler = {.minify = TextureSampler::Filter::Nearest, .mipmap = std::nullopt};
    material.emissive_texture.transform.offset = {0.005F, 0.005F};
    spawn(mesh(square(add(material))), at(2));
    light({.sun = {}, .sky = {}, .ground = {}});
    draw();
    EXPECT_THAT(pixel(-2).r, about(188));
    EXPECT_EQ(pixel(2).r, 0);
}

TEST_F(Pictures, ColoursOfVerticesTintsAndMaterialsMultiply) {
    Primitive primitive = square(paint({1, 1, 0, 1}));
    const Handle<Mesh> yellow = mesh(primitive);
    primitive.colors = {at_each_corner(glm::vec4(0, 1, 1, 1))};
    spawn(yellow, at(-3.5F));
    spawn(mesh(primitive), at(-2.5F));
    snapshot.set(spawn(yellow, at(-1.5F)), Appearance{.tint = {1, 0, 1, 1}});
    snapshot.set(spawn(yellow, at(-0.5F)), Appearance{.material = paint(blue)});
    snapshot.set(spawn(yellow, at(0.5F)), Appearance{.visible = false});
    snapshot.set(spawn(yellow, at(100) * turned(pi)), MeshCopies{{at(98.5F), at(96.5F), at(0)}});
    draw();
    EXPECT_EQ(row(), "yyggrrbb..yy..yy");
    const Box bounds = visible_bounds(snapshot);
    EXPECT_EQ(bounds.min.x, -4);
    EXPECT_EQ(bounds.max.x, 100.5F);

    const Image expected = picture;
    for (const rhi::Format format : {rhi::Format::Bgra8, rhi::Format::Bgra8Srgb}) {
        frame.format = format;
        draw();
        for (std::size_t index = 0; index < picture.pixels.size(); ++index) {
            ASSERT_THAT(picture.pixels[index].r, about(expected.pixels[index].r));
        }
    }
}

TEST_F(Pictures, AlphaIsIgnoredCutOrBlendedFromBackToFront) {
    const MaterialTexture half = texture_of(*this, 2, {{255, 255, 255, 100}, white_texel});
    const auto glass = [&](glm::vec3 glow, AlphaMode mode, float alpha, const MaterialTexture& texture = {},
                           float cutoff = 0.5F) {
        return mesh(square(add(Material{.base_color = {0, 0, 0, alpha},
                                        .base_color_texture = texture,
                                        .emissive = glow * 0.6F,
                                        .alpha_mode = mode,
                                        .alpha_cutoff = cutoff})));
    };
    spawn(glass(red, AlphaMode::Opaque, 0, half), at(-3.5F));
    spawn(glass(red, AlphaMode::Mask, 1, half), at(-2.5F));
    spawn(glass(red, AlphaMode::Mask, 1, half, 0.3F), at(-1.5F));
    const Handle<Mesh> red_glass = glass(red, AlphaMode::Blend, 0.5F);
    const Handle<Mesh> green_glass = glass(green, AlphaMode::Blend, 0.5F);
    for (const float side_in_front : {-1.0F, 1.0F}) {
        spawn(red_glass, at(side_in_front * 2, 2, side_in_front));
        spawn(green_glass, at(side_in_front * 2, 2, 0));
    }
    spawn(green_glass, at(-3.5F, 0, -0.1F));
    light({.sun = {}, .sky = {}, .ground = {}});
    draw();
    EXPECT_EQ(row(), "rr.rrr..........");
    // A half and a quarter of 0.6, in sRGB.
    EXPECT_THAT(pixel(2, 2).r, about(149));
    EXPECT_THAT(pixel(2, 2).g, about(108));
    EXPECT_THAT(pixel(-2, 2).r, about(108));
    EXPECT_THAT(pixel(-2, 2).g, about(149));
}

TEST_F(Pictures, OnlyFrontsAreDrawnUnlessDoubleSidedAndMirrorsKeepTheirFronts) {
    const Affine back = turned(pi, {0, 1, 0});
    for (const bool normals : {false, true}) {
        Primitive primitive = square(paint(red));
        if (normals) primitive.normals = at_each_corner(glm::vec3(0, 0, 1));
        const Handle<Mesh> single = mesh(primitive);
        primitive.material = add(Material{.base_color = green, .metallic = 0, .double_sided = true});
        const Handle<Mesh> both = mesh(primitive);
        const float y = normals ? 2 : 0;
        float x = -3.5F;
        for (const Handle<Mesh> handle : {single, both}) {
            for (const Affine& matrix : {Affine{}, back, scaled(-1, 1), scaled(1, 1, -1)})
                spawn(handle, at(x++, y) * matrix);
        }
        // By then it has passed through zero.
        spawn(single, at(0.5F, y + 1) * scaled(5, 1), at(0.5F, y + 1) * scaled(-3, 1));
        draw(0.75F);
        EXPECT_EQ(row(y), "rr..rr..gggggggg");
        EXPECT_EQ(row(y + 1), "........rr......");
        EXPECT_THAT(pixel(3.5F, y).g, about(pixel(0.5F, y).g));
    }
}

TEST_F(Pictures, NormalTexturesBendTheLightWithAndWithoutTangents) {
    // Leaning right, left, up and down.
    const MaterialTexture leaning =
        texture_of(*this, 4, {{230, 128, 204, 255}, {25, 128, 204, 255}, {128, 230, 204, 255}, {128, 25, 204, 255}});
    Primitive primitive = square(add(Material{.metallic = 0, .normal_texture = leaning, .double_sided = true}));
    const Handle<Mesh> flat = mesh(primitive);
    primitive.normals = at_each_corner(glm::vec3(0, 0, 1));
    const Handle<Mesh> smooth = mesh(primitive);
    primitive.tangents = at_each_corner(glm::vec4(1, 0, 0, 1));
    float y = -2;
    for (const Handle<Mesh> handle : {flat, smooth, mesh(primitive)}) {
        spawn(handle, at(-3, y) * scaled(2, 1));
        spawn(handle, at(0, y) * scaled(-2, 1));
        spawn(handle, at(3, y) * turned(pi, {0, 1, 0}) * scaled(2, 1));
        y += 2;
    }
    light({.to_sun = {1, 0, 0}, .sun = glm::vec3(2), .sky = {}, .ground = {}});
    draw();
    for (const float line : {-2.0F, 0.0F, 2.0F}) EXPECT_EQ(row(line), "w.......w......w");
    light({.to_sun = {0, 1, 0}, .sun = glm::vec3(2), .sky = {}, .ground = {}});
    draw();
    for (const float line : {-2.0F, 0.0F, 2.0F}) EXPECT_EQ(row(line), "..w....w....w...");
}

TEST_F(Pictures, MetalRoughnessAndOcclusionComeFromTheirChannels) {
    const MaterialTexture surface =
        texture_of(*this, 3, {{0, 255, 0, 255}, {255, 255, 255, 255}, {255, 100, 255, 255}});
    spawn(mesh(square(
              add(Material{.base_color = red, .metallic_roughness_texture = surface, .occlusion_texture = surface}))),
          scaled(6, 1));
    spawn(mesh(square(add(Material{.metallic = 0, .occlusion_strength = 0.5F, .occlusion_texture = surface}))),
          at(0, 2) * scaled(6, 1));
    // Head on, a rough metal reflects a quarter of what a matt surface does, and a smooth one far more.
    draw();
    EXPECT_THAT(pixel(-2).r, about(222));
    EXPECT_THAT(pixel(0).r, about(121));
    EXPECT_GT(pixel(2).r, 245);

    // The sky alone lights a metal too. Occlusion takes away this light only.
    light({.sun = {}, .sky = glm::vec3(0.54F), .ground = glm::vec3(0.54F)});
    draw();
    EXPECT_EQ(row(), "ww....rrrrrrrrww");
    EXPECT_THAT(pixel(0, 2).g, about(188));
    EXPECT_THAT(pixel(-2, 2).g, about(132));
}

TEST_F(Pictures, EveryPrimitiveModeAndDebugLinesAreDrawn) {
    // Lines and points lie on the centres of the pixels that `row` reads.
    constexpr float to_centre = 1.0F / 16;
    const Handle<Material> material = paint(red);
    float x = -3.5F;
    for (const PrimitiveMode mode :
         {PrimitiveMode::Points, PrimitiveMode::Lines, PrimitiveMode::LineStrip, PrimitiveMode::LineLoop,
          PrimitiveMode::Triangles, PrimitiveMode::TriangleStrip, PrimitiveMode::TriangleFan}) {
        Primitive primitive = square(material);
        primitive.mode = mode;
        primitive.indices = {};
        if (mode == PrimitiveMode::TriangleStrip) primitive.indices = {0, 1, 3, 2};
        const bool thin = mode < PrimitiveMode::Triangles;
        spawn(mesh(primitive), thin ? at(x++ + to_centre, -to_centre) * scaled(0.5F, 2) : at(x++) * scaled(1, 2));
    }
    const std::array lines{DebugLine{{-2, 3 - to_centre, 0}, {2, 3 - to_centre, 0}, green},
                           DebugLine{{0, -0.5F - to_centre, -1}, {4, -0.5F - to_centre, -1}, green},
                           DebugLine{glm::vec3(not_a_number)}};
    snapshot.set_lines(std::span(lines).subspan(1));
    frame.lines = std::span(lines).first(1);
    draw();
    EXPECT_EQ(row(1).substr(0, 2), "rr");
    EXPECT_EQ(hue(-3.5F, 1), '.');
    EXPECT_EQ(hue(-2.5F, 1), 'r');
    EXPECT_EQ(row(0.25F), ".....rrr.rrrrr..");
    EXPECT_EQ(row(-0.5F), ".....rrrrrrrrrgg");
    EXPECT_EQ(row(3), "....gggggggg....");
}

TEST_F(Pictures, MorphTargetsMoveVerticesIntoViewAndChangeTheirAttributes) {
    Primitive primitive = square(paint(glm::vec4(1)));
    primitive.normals = at_each_corner(glm::vec3(0, 0, 1));
    primitive.targets = {{.positions = at_each_corner(glm::vec3(100, 0, 0))},
                         {.colors = {at_each_corner(glm::vec4(-1, 0, -1, 0))}},
                         {.normals = at_each_corner(glm::vec3(1, 0, -1))}};
    const Handle<Mesh> handle = add(Mesh{.primitives = {primitive}, .morph_weights = {1, 0, 0}});
    spawn(handle, at(-103.5F));
    snapshot.set(spawn(handle, at(-51.5F)), MorphWeights{{0.5F, 1}});
    snapshot.set(spawn(handle, at(0.5F)), MorphWeights{{0, 0, 1}});
    snapshot.set(spawn(handle, at(2.5F)), MorphWeights{{not_a_number, 0, 0, 1, 1}});
    draw();
    EXPECT_EQ(row(), "ww..gg......ww..");
    EXPECT_EQ(visible_bounds(snapshot), (Box{{-4, -0.5F, 0}, {3, 0.5F, 0}}));
}

TEST_F(Pictures, ShadowsFallFromCastersOutOfViewAndThroughCutOuts) {
    const Handle<Mesh> plain = mesh(square(paint(glm::vec4(1))));
    const Handle<Mesh> leaf = mesh(square(
        add(Material{.base_color_texture = texture_of(*this, 2, {{}, white_texel}), .alpha_mode = AlphaMode::Mask})));
    spawn(plain, scaled(8, 8));
    spawn(plain, at(-2.5F, 10, 20));
    spawn(leaf, at(0, 10, 20) * scaled(2, 1));
    snapshot.set(spawn(plain, at(2.5F, 10, 20)), Appearance{.casts_shadow = false});
    // A surface casts if the sun sees a side of it that is drawn.
    const Affine back = turned(pi, {0, 1, 0});
    spawn(plain, at(-2.5F, 8, 20) * back);
    spawn(plain, at(0.5F, 8, 20) * scaled(-1, 1));
    spawn(mesh(square(add(Material{.double_sided = true}))), at(2.5F, 8, 20) * back);
    Lighting lighting = head_on;
    lighting.to_sun = {0, 1, 2};
    light(lighting);
    draw();
    EXPECT_EQ(row(), "ww..wwww..wwwwww");
    EXPECT_EQ(row(-2), "wwwwwwww..ww..ww");
    // Nothing shades itself.
    for (int step = -31; step < 32; ++step) EXPECT_THAT(pixel(1, 2).r, about(pixel(static_cast<float>(step) / 8, 2).r));

    lighting.shadow_distance = 30;
    light(lighting);
    draw();
    EXPECT_EQ(row(), "wwwwwwwwwwwwwwww");
}

TEST_F(Pictures, CascadesGiveAPebbleAndAFarRoofTheirShadowsOnOneField) {
    use({.shadow_size = 1024});
    const Handle<Mesh> tile = mesh(square(paint(glm::vec4(1))));
    const Affine level = turned(-pi / 2, {1, 0, 0});
    spawn(tile, level * scaled(700, 700));
    spawn(tile, at(0, 0.02F, 0) * level * scaled(0.1F, 0.1F));
    spawn(tile, at(0, 10, -8) * level * scaled(4, 10));
    light({.to_sun = {0, 1, 0}, .sun = glm::vec3(2.4F), .sky = {}, .ground = {}});
    frame.view = View{.eye = {0, 0.015F, 0.3F}, .target = {0, 0, 0}, .field_of_view = 0.1F};
    draw();
    EXPECT_EQ(hue(0, 0), '.');
    EXPECT_EQ(hue(0, -2), 'w');
    EXPECT_EQ(hue(0, 2), 'w');
    EXPECT_EQ(hue(0, 3.85F), '.');
}

TEST_F(Pictures, EdgesAreSmoothHighlightsAreCompressedAndTheSkyIsBehind) {
    spawn(mesh(square(add(Material{.base_color = {0, 0, 0, 1}, .emissive = {1, 0, 0}}))), at(1.0F / 16));
    light({.sun = {}, .sky = {}, .ground = {}});
    draw();
    EXPECT_THAT(pixel(0).r, about(241)); // The curve takes 1 to 0.88.
    EXPECT_THAT(pixel(0.55F).r, about(177));
    use({.samples = 1});
    light({.sun = {}, .sky = {}, .ground = {}, .exposure = 0.5F});
    draw();
    EXPECT_THAT(pixel(0).r, about(188));
    EXPECT_THAT(pixel(0.55F).r, ::testing::AnyOf(0, pixel(0).r));

    light({.sky = {0, 0, 0.5F}, .ground = {0, 0.5F, 0}});
    frame.view = View{.field_of_view = 2.5F};
    draw();
    EXPECT_EQ(hue(0, 3.9F), 'b');
    EXPECT_EQ(hue(0, -3.9F), 'g');
}

TEST_F(Pictures, WhatIsMissingOrNotFiniteIsLeftOutAndTheRestIsDrawn) {
    const Handle<Mesh> good = mesh(square(paint(red)));
    const float infinity = std::numeric_limits<float>::infinity();
    spawn(good, at(-3.5F));
    spawn(good, at(not_a_number), at(-1.5F));
    spawn(good, at(0), scaled(not_a_number, 1));
    spawn(good, at(infinity));
    spawn(good, scaled(1e30F, 1e30F));
    spawn(good, scaled(0, 0, 0));
    snapshot.set(spawn(good, at(0.5F)), MeshCopies{{at(not_a_number), Affine{}}});
    snapshot.set(spawn(good), MeshCopies{});
    snapshot.set(Entity(entities++, 0), MeshInstance{good});
    spawn(Handle<Mesh>{});
    spawn(Handle<Mesh>(good.index(), 5));
    spawn(add(Mesh{}));
    spawn(mesh({.positions = {{0, 0, 0}, {1, 0, 0}}}));
    spawn(mesh({.positions = at_each_corner(glm::vec3(not_a_number))}));
    Primitive odd =
        square(add(Material{.base_color = green, .base_color_texture = {.image = {900, 0}}, .metallic = 0}));
    odd.indices = {0, 1, 2, 0, 2, 3, 0, 1, 77, 2};
    odd.joints = {at_each_corner(glm::u16vec4(300))};
    odd.weights = {{{1, 0, 0, 0}, glm::vec4(not_a_number)}};
    const Entity entity = spawn(good, at(2.5F));
    snapshot.set(entity, MeshInstance{mesh(odd), add(Skin{})});
    snapshot.set(entity, SkinJoints{});
    draw(0.5F);
    EXPECT_EQ(row(), "rr..rr..rr..gg..");
    EXPECT_EQ(visible_bounds(snapshot).max.z, 0);

    light({.to_sun = {}, .sun = glm::vec3(not_a_number), .exposure = not_a_number, .shadow_distance = not_a_number});
    for (const View& view : {View{.eye = {}}, View{.eye = {0, 9, 0}}, View{glm::vec3(not_a_number), {}, {}, -1, -1}}) {
        frame.view = view;
        draw(not_a_number);
        EXPECT_GT(pixel(-3.9F, 3.9F).b, 50);
    }
}

} // namespace
} // namespace orrery::testing
