#include <orrery/core/hash.h>

#include <xxhash.h>

#include <algorithm>

namespace orrery {

void Hasher::add_bytes(const void* bytes, std::size_t size) {
    const auto* next = static_cast<const std::byte*>(bytes);
    while (size > 0) {
        if (used_ == buffer_.size()) {
            chain_ = digest();
            used_ = 0;
        }
        const std::size_t taken = std::min(size, buffer_.size() - used_);
        std::memcpy(buffer_.data() + used_, next, taken);
        used_ += taken;
        next += taken;
        size -= taken;
    }
}

std::uint64_t Hasher::digest() const {
    return XXH3_64bits_withSeed(buffer_.data(), used_, chain_);
}

} // namespace orrery
