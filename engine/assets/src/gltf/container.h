#pragma once

#include <optional>
#include <string_view>

namespace orrery::reading::gltf {

/// The parts of a file, as views into its bytes.
struct Container {
    std::string_view json;
    std::optional<std::string_view> binary; ///< The BIN chunk of a GLB.
};

bool resembles_json(std::string_view file);

/// Tells GLB from plain JSON by content. Throws a `Failure` if it is neither, or cut short.
Container open_container(std::string_view file);

} // namespace orrery::reading::gltf
