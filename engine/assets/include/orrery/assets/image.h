#pragma once

#include <orrery/core/shared_array.h>

#include <cstddef>
#include <string>

namespace orrery {

/// A picture as its file holds it, not decoded.
struct Image {
    std::string name;
    std::string mime_type;        ///< As the bytes show it, else as the model declares it, else empty.
    SharedArray<std::byte> bytes; ///< Empty if the picture could not be read; `Model::warnings` then says why.
};

} // namespace orrery
