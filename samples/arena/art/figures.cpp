// The hero and the enemies: one body in three builds, and what each wears and carries.

#include "parts.h"

using namespace orrery;

namespace arena {
namespace {

using namespace palette;

struct Build {
    float height = 0;
    float shoulders = 0; ///< From the middle, before scaling to `height`, like the rest.
    float belly = 0;
    float limbs = 0;
    Color skin, shirt, skirt, sleeves, gloves, trousers, boots;
};

Shape torso(const Build& build) {
    const float belly = build.belly;
    const float chest = build.shoulders - 0.03F;
    const Color hem = build.skirt * 0.7F;
    const Shape trunk = lathe({{0, 0.74F, hem},
                               {belly + 0.05F, 0.68F, hem},
                               {belly + 0.05F, 0.68F, build.skirt},
                               {belly + 0.025F, 0.8F, build.skirt},
                               {belly, 0.92F, build.skirt},
                               {belly, 0.95F, build.shirt * 0.8F},
                               {(belly + chest) / 2 + 0.01F, 1.06F, build.shirt},
                               {chest, 1.2F, build.shirt},
                               {chest - 0.02F, 1.31F, build.shirt},
                               {0.1F, 1.38F, build.shirt},
                               {0.07F, 1.45F, build.skin}});
    const Shape belt = cone(belly + 0.022F, belly + 0.018F, 0.08F, leather, 12).at(0, 0.88F, 0) +
                       box({0.1F, 0.1F, 0.05F}, gold, 0.015F).at(0, 0.92F, belly + 0.01F);
    return (trunk + belt).scaled({1, 1, 0.8F}).on(rig::chest).bent(rig::hips, rig::waist, 0.14F);
}

Shape arm(const Build& build) {
    const float thick = build.limbs;
    return lathe({{0.9F * thick, rig::wrist - 0.02F, build.gloves},
                  {1.15F * thick, rig::wrist + 0.11F, build.gloves},
                  {0.9F * thick, rig::wrist + 0.12F, build.sleeves},
                  {0.9F * thick, rig::elbow - 0.05F, build.sleeves},
                  {0.9F * thick, rig::elbow, build.sleeves},
                  {thick, rig::elbow + 0.05F, build.sleeves},
                  {1.2F * thick, rig::shoulder - 0.05F, build.sleeves},
                  {thick, rig::shoulder + 0.04F, build.sleeves},
                  {0, rig::shoulder + 0.07F, build.sleeves}},
                 8) +
           ellipsoid(glm::vec3(1.25F * thick), build.gloves, 8).at(0, rig::wrist - 0.06F, 0);
}

Shape leg(const Build& build) {
    const float thick = 0.045F + build.limbs / 2;
    return lathe({{0.9F * thick, 0.06F, build.boots},
                  {0.9F * thick, 0.16F, build.boots},
                  {1.2F * thick, 0.33F, build.boots},
                  {0.9F * thick, 0.34F, build.trousers},
                  {0.95F * thick, rig::knee - 0.05F, build.trousers},
                  {thick, rig::knee, build.trousers},
                  {thick, rig::knee + 0.05F, build.trousers},
                  {1.2F * thick, rig::hip - 0.1F, build.trousers},
                  {thick, rig::hip + 0.03F, build.trousers}},
                 8);
}

/// All but the head. `shoulder_pad` is around the left shoulder joint.
Shape body(const Build& build, const Shape& shoulder_pad) {
    const Shape foot = ellipsoid({0.055F + build.limbs / 2, 0.07F, 0.16F}, build.boots, 8).at(0, 0.065F, 0.055F);
    Shape whole = torso(build);
    for (const int side : {0, 1}) {
        const glm::vec3 mirror{side == 0 ? 1 : -1, 1, 1};
        const std::uint16_t upper = rig::arms[side];
        const std::uint16_t thigh = rig::legs[side];
        const Shape sleeve = arm(build).on(upper).bent(upper + 1, rig::elbow).bent(upper + 2, rig::wrist, 0.03F);
        const Shape hose = leg(build).on(thigh).bent(thigh + 1, rig::knee).bent(thigh + 2, rig::ankle, 0.05F);
        whole += (sleeve + shoulder_pad.at(0, rig::shoulder, 0).on(upper)).at(build.shoulders, 0, 0).scaled(mirror);
        whole += (hose + foot.on(thigh + 2)).at(rig::hip_width, 0, 0).scaled(mirror);
    }
    return whole;
}

Shape eye(float size, Color white) {
    return ellipsoid({size, size, size / 2}, white, 8) +
           ellipsoid(glm::vec3(0.45F, 0.6F, 0.3F) * size, ink, 6).at(-0.1F * size, 0, 0.35F * size);
}

Shape knight(const Build& build) {
    const Shape helmet = lathe({{0.215F, 0.035F, gold},
                                {0.24F, 0.04F, gold},
                                {0.236F, 0.085F, gold},
                                {0.226F, 0.086F, steel},
                                {0.19F, 0.17F, steel},
                                {0.11F, 0.228F, steel},
                                {0, 0.245F, steel}},
                               14);
    Shape head = ellipsoid({0.205F, 0.2F, 0.2F}, build.skin, 14) + helmet.turned(-10, x_axis);
    head += ellipsoid({0.215F, 0.17F, 0.19F}, rgb(0x9A5226)).at(0, 0, -0.045F);
    head += ellipsoid({0.024F, 0.04F, 0.02F}, ink, 8).at(0.075F, -0.005F, 0.178F).paired();
    head += ellipsoid(glm::vec3(0.028F), build.skin * Color(1, 0.8F, 0.75F), 6).at(0, -0.05F, 0.195F);
    head += ellipsoid({0.045F, 0.085F, 0.17F}, red, 8).turned(-12, x_axis).at(0, 0.26F, -0.08F);
    head += ellipsoid({0.04F, 0.13F, 0.07F}, red, 8).turned(20, x_axis).at(0, 0.15F, -0.26F);

    const Shape scarf = ellipsoid({0.18F, 0.065F, 0.165F}, red).at(0, 1.37F, 0);
    const Shape cape = lathe({{0, 0.76F, red * 0.5F},
                              {0.25F, 0.72F, red * 0.7F},
                              {0.24F, 0.95F, red},
                              {0.2F, 1.2F, red},
                              {0.13F, 1.38F, red}},
                             8)
                           .scaled({1, 1, 0.22F});
    const Shape crest = ellipsoid({0.06F, 0.075F, 0.02F}, gold, 6).at(0, 1.17F, 0.17F);
    const Shape shield = lathe({{0, 0, leather},
                                {0.22F, 0, leather},
                                {0.22F, 0.035F, gold},
                                {0.18F, 0.045F, gold},
                                {0.18F, 0.045F, blue},
                                {0.07F, 0.07F, blue},
                                {0.07F, 0.07F, gold},
                                {0, 0.11F, gold}},
                               14);
    return body(build, ellipsoid({0.11F, 0.085F, 0.11F}, steel, 10).at(0.015F, 0.02F, 0)) +
           head.at(0, 1.57F, 0.01F).on(rig::head) +
           (scarf + crest + cape.at(0, -1.38F, 0).turned(14, x_axis).at(0, 1.38F, -0.13F)).on(rig::chest) +
           shield.turned(-90, z_axis).at(build.shoulders + 0.07F, 0.9F, 0).on(rig::arms[0] + 1);
}

Shape goblin(const Build& build) {
    const Shape ear = lathe({{0.04F, 0, build.skin}, {0.1F, 0.1F, build.skin}, {0, 0.36F, rgb(0xD99A6C)}}, 6);
    Shape head = ellipsoid({0.28F, 0.23F, 0.25F}, build.skin, 14);
    head += ear.scaled({1, 1, 0.4F}).turned(-68, z_axis).turned(15).at(0.23F, 0.02F, -0.02F).paired();
    head += eye(0.062F, rgb(0xFFE45C)).turned(22).at(0.11F, 0.04F, 0.215F).paired();
    head += box({0.14F, 0.035F, 0.05F}, build.skin * 0.35F, 0.01F)
                .turned(20, z_axis)
                .turned(22)
                .at(0.11F, 0.1F, 0.215F)
                .paired();
    head += cone(0.05F, 0.01F, 0.16F, build.skin * 0.8F).turned(100, x_axis).at(0, -0.02F, 0.22F);
    head += ellipsoid({0.13F, 0.03F, 0.05F}, ink, 8).at(0, -0.11F, 0.18F);
    head += cone(0.02F, 0, 0.06F, cream, 5).at(0.07F, -0.125F, 0.22F).paired();
    for (const float tilt : {10.0F, -20.0F, -50.0F})
        head += cone(0.06F, 0, 0.16F, rgb(0xD9642B), 5).at(0, 0.19F, 0).turned(tilt, x_axis);
    return body(build, {}) + head.at(0, 1.56F, 0.05F).on(rig::head);
}

Shape ogre(const Build& build) {
    const Shape horn = cone(0.05F, 0.035F, 0.11F, cream).turned(-65, z_axis) +
                       cone(0.04F, 0, 0.16F, cream).turned(-12, z_axis).at(0.09F, 0.03F, 0);
    Shape head = ellipsoid({0.17F, 0.17F, 0.17F}, build.skin);
    head += ellipsoid({0.18F, 0.1F, 0.16F}, build.skin * 0.85F).at(0, -0.08F, 0.05F);
    head += lathe({{0.18F, 0.06F, iron}, {0.14F, 0.14F, iron}, {0, 0.195F, iron}});
    head += horn.at(0.13F, 0.1F, 0).paired();
    head += eye(0.034F, rgb(0xFFE45C)).turned(22).at(0.068F, 0.03F, 0.15F).paired();
    head += ellipsoid({0.045F, 0.03F, 0.035F}, build.skin * 0.7F, 6).at(0, -0.01F, 0.175F);
    head += cone(0.025F, 0, 0.11F, cream, 6).turned(15, x_axis).at(0.09F, -0.08F, 0.185F).paired();

    Shape pad = ellipsoid({0.16F, 0.11F, 0.16F}, iron, 10).at(0.01F, 0.04F, 0);
    for (const float tilt : {-10.0F, -55.0F})
        pad += cone(0.04F, 0, 0.13F, cream, 6).at(0, 0.13F, 0).turned(tilt, z_axis);
    const Shape paunch = ellipsoid({0.22F, 0.19F, 0.16F}, rgb(0xE3A583), 14).at(0, 1.1F, 0.19F);
    return body(build, pad) + head.at(0, 1.53F, 0.08F).on(rig::head) +
           paunch.on(rig::chest).bent(rig::hips, rig::waist, 0.14F);
}

/// A weapon is built upwards from its grip, and points forwards out of a hanging fist.
Shape held(const Shape& weapon) {
    return weapon.turned(90, x_axis).at(0, -0.06F, 0);
}

Shape sword() {
    const Shape blade = lathe({{0.075F, 0.11F, steel}, {0.09F, 0.72F, steel}, {0, 0.9F, Color(1)}}, 4);
    return held(
        blade.turned(45).scaled({0.25F, 1, 0.75F}).faceted() + box({0.06F, 0.05F, 0.28F}, gold, 0.018F).at(0, 0.1F, 0) +
        cone(0.025F, 0.025F, 0.2F, leather).at(0, -0.11F, 0) + ellipsoid(glm::vec3(0.042F), gold, 8).at(0, -0.12F, 0));
}

Shape club() {
    Shape whole = lathe({{0, -0.16F, leather},
                         {0.045F, -0.14F, leather},
                         {0.035F, 0.15F, leather},
                         {0.07F, 0.4F, wood},
                         {0.125F, 0.66F, wood},
                         {0.1F, 0.78F, wood},
                         {0, 0.82F, wood}},
                        8);
    for (int stud = 0; stud < 8; ++stud) {
        const float height = stud % 2 == 0 ? 0.68F : 0.55F;
        whole += cone(0.035F, 0, 0.1F, steel, 5)
                     .turned(90, x_axis)
                     .at(0, height, height / 7)
                     .turned(45 * static_cast<float>(stud));
    }
    return held(whole);
}

Figure add_figure(const Workshop& shop, const std::string& name, const Build& build, const Shape& shape,
                  const Moves& moves, Handle<Mesh> weapon) {
    Model model{.clips = moves.clips};
    Skin skin{.name = name};
    std::vector<glm::vec3> places;
    const auto add_bone = [&](const std::string& bone, std::uint32_t parent, glm::vec3 place) {
        const auto index = static_cast<std::uint32_t>(places.size());
        model.nodes.push_back(
            {bone, parent, index, Transform::at(index == rig::root ? place : place - places[parent])});
        skin.joints.push_back(index);
        skin.inverse_bind_matrices.push_back(Transform::at(-place).matrix());
        places.push_back(place);
        return index;
    };
    add_bone("root", ModelNode::no_parent, {});
    add_bone("hips", rig::root, {0, rig::pelvis, 0});
    add_bone("chest", rig::hips, {0, rig::waist, 0});
    add_bone("head", rig::chest, {0, rig::neck, 0});
    const auto add_limbs = [&](std::uint32_t base, float width, std::array<const char*, 3> bones, glm::vec3 heights) {
        for (const float x : {width, -width}) {
            std::uint32_t parent = base;
            for (const int link : {0, 1, 2})
                parent = add_bone(bones[link] + std::string(x > 0 ? ".L" : ".R"), parent, {x, heights[link], 0});
        }
    };
    add_limbs(rig::chest, build.shoulders, {"upper_arm", "forearm", "hand"}, {rig::shoulder, rig::elbow, rig::wrist});
    add_limbs(rig::hips, rig::hip_width, {"thigh", "shin", "foot"}, {rig::hip, rig::knee, rig::ankle});

    const float size = build.height / rig::height;
    ModelNode& root = model.nodes[rig::root];
    root.transform.scale = glm::vec3(size);
    root.mesh = model.meshes.emplace_back(shop.mesh(name + " body", {{shape, shop.matte}}));
    root.skin = model.skins.emplace_back(shop.add(name + " skin", std::move(skin)));

    const Figure figure{.model = shop.add(name, std::move(model)),
                        .weapon = weapon,
                        .height = build.height,
                        .radius = (build.shoulders + 0.1F) * size,
                        .walk_speed = moves.walk_speed * size,
                        .run_speed = moves.run_speed * size,
                        .attack_seconds = moves.attack_seconds,
                        .strike_seconds = moves.strike_seconds};
    expect(add_blend(shop.assets, figure.model, "move",
                     {{"idle", 0}, {"walk", figure.walk_speed}, {"run", figure.run_speed}}));
    return figure;
}

} // namespace

void add_figures(const Workshop& shop, Art& art) {
    const Color green = rgb(0x7DB544);
    const Color ruddy = rgb(0xB5524F);
    const Color plum = rgb(0x6C4680);
    const Build hero{1.8F, 0.255F, 0.185F, 0.062F, rgb(0xF5C49E), blue, blue, cream, leather, rgb(0x3E4665), leather};
    const Build grunt{1.3F, 0.24F, 0.21F, 0.06F, green, plum, leather, green, green, green, green * 0.6F};
    const Build brute{2.6F, 0.39F, 0.29F, 0.105F, ruddy, ruddy, plum, ruddy, iron, ruddy, iron};

    const auto [quick, heavy] = make_moves(shop);
    const Handle<Mesh> cudgel = shop.mesh("club", {{club(), shop.matte}});
    art.hero = add_figure(shop, "hero", hero, knight(hero), quick, shop.mesh("sword", {{sword(), shop.polished}}));
    art.grunt = add_figure(shop, "grunt", grunt, goblin(grunt), quick, cudgel);
    art.brute = add_figure(shop, "brute", brute, ogre(brute), heavy, cudgel);
}

} // namespace arena
