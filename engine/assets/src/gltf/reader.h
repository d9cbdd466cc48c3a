#pragma once

#include "ledger.h"

#include <string_view>

namespace orrery::reading::gltf {

/// Reads glTF or GLB from `bytes`, after which `JsonDocument::padding` more must be readable. Throws a `Failure`.
ModelContents read(Ledger& ledger, std::string_view bytes);

} // namespace orrery::reading::gltf
