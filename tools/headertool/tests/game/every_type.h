#pragma once

#include "actors.h"

#include <orrery/animation/animation.h>
#include <orrery/scene/model.h>
#include <orrery/world/components.h>

namespace vendor {

struct Color {
    float red = 0;
};

} // namespace vendor

ORRERY_HAND_REGISTERED(vendor::Color);

// With the next line, generated code has two types called Name to tell apart.
using namespace orrery;

struct ORRERY_REFLECT() Name {};

struct ORRERY_REFLECT() EveryType {
    using Path = std::vector<glm::vec3>;
    enum class Plain : std::int16_t { Off, On };

    ORRERY_FIELD(1) bool flag;
    ORRERY_FIELD(2) std::int8_t tiny;
    ORRERY_FIELD(3) std::size_t count;
    ORRERY_FIELD(4) double real;
    ORRERY_FIELD(5) char8_t letter;
    ORRERY_FIELD(6) Plain plain;
    ORRERY_FIELD(7) enum { Left, Right } side;
    ORRERY_FIELD(8) std::string text;
    ORRERY_FIELD(9) Entity entity;
    ORRERY_FIELD(10) SceneId scene;
    ORRERY_FIELD(11) Handle<Model> model;
    ORRERY_FIELD(12) SoftRef door;
    ORRERY_FIELD(13, min = 0) glm::ivec2 cell;
    ORRERY_FIELD(14) glm::quat rotation;
    ORRERY_FIELD(15) glm::mat4x3 matrix;
    ORRERY_FIELD(16) short grid[2][3];
    ORRERY_FIELD(17) std::array<std::optional<game::Health>, 4> party;
    ORRERY_FIELD(18) Path path;
    ORRERY_FIELD(19) vendor::Color color;
    ORRERY_FIELD(20)::Name name;
};

struct ORRERY_REFLECT() EngineTypes {
    ORRERY_FIELD(1) Appearance appearance;
    ORRERY_FIELD(2) Animator animator;
    ORRERY_FIELD(3) Bounds bounds;
    ORRERY_FIELD(4) Layers layers;
    ORRERY_FIELD(5) MeshInstance mesh_instance;
    ORRERY_FIELD(6) ModelInstance model_instance;
    ORRERY_FIELD(7) ModelPart model_part;
    ORRERY_FIELD(8) orrery::Name name;
    ORRERY_FIELD(9) Shear shear;
    ORRERY_FIELD(10) Transform transform;
    ORRERY_FIELD(11) WorldBounds world_bounds;
    ORRERY_FIELD(12) WorldTransform world_transform;
};
