// The fuzz targets without libFuzzer: their seeds, and the same mutants of them on every run.

#include "mutator.h"
#include "target.h"

#include <orrery/testing/files.h>

#include <gtest/gtest.h>

namespace orrery::fuzz {
namespace {

void fuzz(std::string_view name, std::size_t mutants) {
    const testing::TemporaryFolder folder;
    const std::unique_ptr<Target> target = make_target(name, folder.path() / name);
    const std::vector<std::string> seeds = target->seeds();
    for (std::size_t index = 0; index < seeds.size(); ++index)
        ASSERT_TRUE(target->run(seeds[index])) << "seed " << index;

    const Mutator mutator(seeds);
    std::size_t accepted = 0;
    for (std::size_t index = 0; index < mutants; ++index) {
        RandomStream random(index);
        const std::string mutant = mutator.mutate(seeds[index % seeds.size()], random);
        put_file(folder.path() / "mutant", mutant); // A crash leaves it there.
        ASSERT_NO_THROW(accepted += target->run(mutant)) << "mutant " << index;
    }
    ::testing::Test::RecordProperty("accepted", std::to_string(accepted));
    EXPECT_GT(accepted, mutants / 10) << "too few mutants get past the reader";
    EXPECT_GT(mutants - accepted, mutants / 10) << "too few mutants are refused";
}

TEST(Mutants, OfModelsLoadOrAreRefused) {
    fuzz("gltf", 200);
}

TEST(Mutants, OfTextScenesLoadOrAreRefused) {
    fuzz("scene_text", 60);
}

TEST(Mutants, OfBinaryScenesLoadOrAreRefused) {
    fuzz("scene_binary", 90);
}

TEST(Mutants, OfCellsStreamOrAreRefused) {
    fuzz("cells", 50);
}

TEST(Mutants, OfRecordingsReplayOrAreRefused) {
    fuzz("recording", 160);
}

} // namespace
} // namespace orrery::fuzz
