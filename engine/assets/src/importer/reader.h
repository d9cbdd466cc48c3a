#pragma once

// FBX and OBJ, by way of assimp. Each function throws a `Failure` for bad input.

#include "ledger.h"

#include <string>
#include <string_view>

namespace orrery::reading::importer {

inline constexpr std::string_view binary_fbx_signature = "Kaydara FBX Binary";

ModelContents read_fbx(Ledger& ledger, std::string_view bytes);
ModelContents read_obj(Ledger& ledger, std::string_view bytes);

/// assimp recurses and inflates without bounds. This refuses a file that is cut short or beyond the limits first.
void check_fbx(const Ledger& ledger, std::string_view bytes);

/// assimp passes over some lines that it cannot read, which shifts every later index, and names no line in its errors.
/// This checks each statement, and writes it in the one spelling that assimp is sure to read.
std::string tidy_obj(Ledger& ledger, std::string_view text);
/// The same spelling for a material library, whose statements are not checked.
std::string tidy_mtl(std::string_view text);

} // namespace orrery::reading::importer
