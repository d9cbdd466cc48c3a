#pragma once

#include <orrery/core/type_key.h>

#include <imgui.h>

#include <cstdint>
#include <cstring>
#include <optional>

namespace orrery::editor {

/// The type of drag and drop for an asset that a field can take, but that cannot be placed: a material, say.
constexpr const char* loaded_asset_payload = "orrery.loaded_asset";

/// What that carries.
struct DraggedAsset {
    std::uint64_t bits = 0;
    TypeKey type = nullptr;
};

/// None unless such a drag is under way.
inline std::optional<DraggedAsset> dragged_loaded_asset() {
    const ImGuiPayload* const payload = ImGui::GetDragDropPayload();
    if (!payload || !payload->IsDataType(loaded_asset_payload)) return std::nullopt;
    DraggedAsset dragged;
    std::memcpy(&dragged, payload->Data, sizeof dragged);
    return dragged;
}

} // namespace orrery::editor
