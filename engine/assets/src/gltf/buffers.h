#pragma once

#include "gltf/context.h"

#include <optional>
#include <string_view>
#include <vector>

namespace orrery::reading::gltf {

/// A range that lies within its buffer.
struct BufferView {
    std::optional<std::string_view> bytes; ///< None where the buffer has no source, as an extension's stand-in may.
    std::size_t stride = 0;                ///< Zero for tightly packed elements.
};

/// Loads every buffer and checks every view. `binary` is the BIN chunk of a GLB.
std::vector<BufferView> read_buffer_views(Context& context, Json root, std::optional<std::string_view> binary);

/// The view that `reference` names. It has bytes.
const BufferView& find_view(const std::vector<BufferView>& views, Json reference);

} // namespace orrery::reading::gltf
