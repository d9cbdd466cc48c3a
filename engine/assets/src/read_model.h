#pragma once

#include <orrery/assets/model.h>
#include <orrery/assets/model_limits.h>
#include <orrery/core/result.h>

#include <filesystem>
#include <string>
#include <vector>

namespace orrery::detail {

/// All that a file holds, not yet in any store. The index of each handle in it is a position in one of these lists.
struct ModelContents {
    std::vector<Image> images;
    std::vector<Material> materials;
    std::vector<Mesh> meshes;
    std::vector<Skin> skins;
    std::vector<Clip> clips;
    std::vector<ModelNode> nodes;
    std::vector<std::string> warnings;
    /// Every other file that was read or looked for, once each: buffers, images, material libraries.
    std::vector<std::filesystem::path> files;
};

/// Reads a model's file and those that it refers to. It shares nothing, so any thread may call it.
/// Only `std::bad_alloc` leaves it as an exception.
/// `files`, if given, becomes what `ModelContents::files` is, also on failure: one of them may be the cause.
Result<ModelContents> read_model(const std::filesystem::path& file, const ModelLimits& limits,
                                 std::vector<std::filesystem::path>* files = nullptr);

} // namespace orrery::detail
