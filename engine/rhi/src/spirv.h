#pragma once

#include "objects.h"

namespace orrery::rhi::detail {

/// Numbered as SPIR-V's execution models.
enum class Stage : std::uint32_t { Vertex = 0, Fragment = 4, Compute = 5 };

/// Adds the bindings that a shader declares, and fails if it asks for more than the RHI gives.
Result<> add_slots(PipelineNeeds& needs, Shader code, Stage stage, bool allow_empty);

} // namespace orrery::rhi::detail
