// What libFuzzer calls. It keeps the command line to itself, so run.sh speaks through the environment.

#include "src/mutator.h"
#include "src/target.h"

#include <orrery/core/assert.h>

#include <cstdlib>
#include <optional>

namespace {

std::unique_ptr<orrery::fuzz::Target> target;
std::optional<orrery::fuzz::Mutator> mutator;

std::string setting(const char* name) {
    const char* const value = std::getenv(name); // NOLINT(concurrency-mt-unsafe): no thread has started.
    ORRERY_CHECK(value, std::string(name) + " is not set; start this program with ./dev fuzz");
    return value;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t capacity);

int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    const std::string name = setting("ORRERY_FUZZ_TARGET");
    const std::filesystem::path corpus = setting("ORRERY_FUZZ_CORPUS");
    target = orrery::fuzz::make_target(name, std::filesystem::path(setting("ORRERY_FUZZ_SCRATCH")) / name);
    ORRERY_CHECK(target, "give one of the targets gltf, scene_text, scene_binary, cells and recording, not " + name);
    const std::vector<std::string> seeds = target->seeds();
    create_directories(corpus);
    for (std::size_t index = 0; index < seeds.size(); ++index)
        orrery::fuzz::put_file(corpus / ("seed-" + std::to_string(index)), seeds[index]);
    mutator.emplace(seeds);
    return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    target->run({reinterpret_cast<const char*>(data), size});
    return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t capacity, unsigned seed) {
    orrery::RandomStream random(seed);
    if (random.chance(0.25F)) return LLVMFuzzerMutate(data, size, capacity);
    char* const bytes = reinterpret_cast<char*>(data);
    return mutator->mutate({bytes, size}, random).copy(bytes, capacity);
}
}
// NOLINTEND(readability-identifier-naming)
