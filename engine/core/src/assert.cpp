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

// What the sanitizers cannot judge in prebuilt libraries. A program has one list of each kind, so they are in the file
// that every program links, and weak so that it can have its own.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#ifdef __SANITIZE_ADDRESS__
// LLVM leaks a listener for each shader. A Vulkan object that Orrery leaks is the validation layer's to report.
extern "C" [[gnu::weak]] const char* __lsan_default_suppressions() {
    return "leak:libLLVM\nleak:libvulkan_lvp\n";
}
#endif
#ifdef __SANITIZE_THREAD__
// Their atomics are not instrumented. Of Jolt, only its own calls of the C library are left out, and no access by code
// that it calls back. Its DestroyBody unlocks by a tail call, which so seems to come from the caller.
extern "C" [[gnu::weak]] const char* __tsan_default_suppressions() {
    return "race:libvulkan_lvp\nrace:libLLVM\nrace:libVkLayer_khronos_validation\n"
           "called_from_lib:libJolt.so\nmutex:PhysicsScene::destroy\n";
}
#endif
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
