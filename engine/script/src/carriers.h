#pragma once

// How the components and events that scripts declare are stored. Saves hold these under their schemas.

#include <orrery/core/entity.h>

#include <glm/vec3.hpp>

#include <array>
#include <string>
#include <vector>

namespace orrery::script {

/// A field of a component that a script has declared. The kind of its default says which member is in use.
struct ScriptField {
    std::string name; ///< "Component.field", or "Component" for the mark that the entity has that component.
    bool flag = false;
    double number = 0;
    std::string text;
    glm::vec3 vector{0};
    Entity entity;
};

/// All the components of an entity that scripts have declared.
struct ScriptData {
    std::vector<ScriptField> fields;
};

/// An event that a script has declared. Its fields fill the arrays in order of name.
struct ScriptEvent {
    std::uint64_t name = 0; ///< Its `hash_name`.
    std::array<double, 12> numbers{};
    std::array<Entity, 4> entities;
};

} // namespace orrery::script
