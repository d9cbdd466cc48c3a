#include <orrery/core/assert.h>

#include <cstdio>
#include <cstdlib>

namespace orrery::detail {

void misuse(std::string_view message, std::source_location place) {
    std::fprintf(stderr, "orrery: %.*s\n    at %s:%u\n", static_cast<int>(message.size()), message.data(),
                 place.file_name(), place.line());
    std::abort();
}

} // namespace orrery::detail
