#include <orrery/rhi/types.h>

#include <algorithm>
#include <bit>

namespace orrery::rhi {

std::uint32_t bytes_per_texel(Format format) {
    using enum Format;
    switch (format) {
    case None: return 0;
    case R8: return 1;
    case Rg8:
    case Depth16: return 2;
    case Rgba16:
    case Rgba16Uint:
    case Rgba16Float:
    case Rg32Float: return 8;
    case Rgb32Float: return 12;
    case Rgba32Uint:
    case Rgba32Float: return 16;
    default: return 4;
    }
}

std::uint32_t full_mip_count(Size size) {
    return std::bit_width(std::max({size.width, size.height, 1u}));
}

Size mip_size(Size size, std::uint32_t mip) {
    mip = std::min(mip, 31u);
    return {std::max(size.width >> mip, 1u), std::max(size.height >> mip, 1u)};
}

} // namespace orrery::rhi
