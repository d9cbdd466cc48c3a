// Another target, whose "paint.frag" differs from that of the tests.

#include <shaders/paint.frag.h>

namespace orrery::rhi {

std::span<const std::uint32_t> namesake_of_paint_frag() {
    return rhi_namesake_shaders::paint_frag;
}

} // namespace orrery::rhi
