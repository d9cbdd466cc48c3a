#include "read_model.h"

#include "gltf/reader.h"

namespace orrery::detail {

Result<ModelContents> read_model(const std::filesystem::path& file, const ModelLimits& limits) {
    return gltf::read(file, limits);
}

} // namespace orrery::detail
