#include "gltf_fixture.h"

#include <sys/resource.h>

#include <cmath>
#include <cstdlib>
#include <iostream>

namespace orrery::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

using GltfLimits = GltfTest;

/// One mesh with a primitive for each of the first `count` accessors.
std::string mesh_of_accessors(int count) {
    std::string text = R"("meshes":[{"primitives":[)";
    for (int index = 0; index < count; ++index) {
        text.append(index > 0 ? "," : "").append(R"({"attributes":{"POSITION":)" + std::to_string(index) + "}}");
    }
    return text + "]}]";
}

TEST_F(GltfLimits, AHugeFileIsRefusedUnread) {
    std::filesystem::resize_file(folder.write("huge.glb", "glTF"), limits.file_bytes + 1);
    EXPECT_THAT(assets.load_model("huge.glb").error().message, HasSubstr("huge.glb: is too large"));
}

TEST_F(GltfLimits, FilesCountTogetherAndEachOnlyOnce) {
    limits.file_bytes = 150'000;
    folder.write("a.bin", std::string(100'000, 'a'));
    folder.write("b.bin", std::string(100'000, 'b'));
    const std::string buffers =
        R"("buffers":[)" + repeated(R"({"byteLength":1,"uri":"a.bin"},{"byteLength":1,"uri":"./%61.bin"})", 100);
    EXPECT_THAT(load(buffers + R"(],"images":[{"uri":"./a.bin"}])").warnings,
                ::testing::ElementsAre(HasSubstr("is neither PNG nor JPEG")));
    EXPECT_THAT(refusal(buffers + R"(,{"byteLength":1,"uri":"b.bin"}])"),
                HasSubstr("buffers[200].uri: \"b.bin\" is too large"));
}

TEST_F(GltfLimits, ReferencesToFilesAndWarningsAreBounded) {
    limits.file_references = 100;
    const Model& model = load(R"("images":[)" + repeated(R"({"uri":"gone"})", 100) + "]");
    EXPECT_EQ(model.warnings.size(), 65);
    EXPECT_THAT(model.warnings.back(), HasSubstr("36 more warnings"));
    EXPECT_THAT(refusal(R"("images":[)" + repeated(R"({"uri":"gone"})", 101) + "]"),
                HasSubstr("images[100].uri: the model refers to too many files"));
}

TEST_F(GltfLimits, TheFirstWarningPastTheLimitIsOnlyCounted) {
    const auto warnings_of = [&](std::size_t count) {
        return load(R"("images":[)" + repeated(R"({"uri":"gone"})", count) + "]").warnings;
    };
    EXPECT_THAT(warnings_of(64), AllOf(::testing::SizeIs(64), ::testing::Each(HasSubstr("\"gone\""))));
    EXPECT_THAT(warnings_of(65).at(64), HasSubstr("1 more warning"));
}

TEST_F(GltfLimits, AUriThatNamesAFileIsBoundedInLength) {
    folder.write("a.bin", "a");
    // Blanks around it do not count in the path, which the system has a limit of its own for.
    const auto with_uri = [](std::size_t length) {
        return R"("buffers":[{"byteLength":1,"uri":"a.bin)" + std::string(length - 5, ' ') + R"("}])";
    };
    EXPECT_TRUE(load(with_uri(12'288)).warnings.empty());
    EXPECT_THAT(refusal(with_uri(12'289)), HasSubstr("is too long for a path"));
}

TEST_F(GltfLimits, KeyTimesAndAnimatedValuesAreBounded) {
    const auto clip = [&](float time, float value) {
        file = {};
        file.data("SCALAR", {time});
        file.data("VEC3", {0, -value, 0});
        return R"("nodes":[{}],"animations":[{"samplers":[{"input":0,"output":1}],
            "channels":[{"sampler":0,"target":{"node":0,"path":"translation"}}]}])";
    };
    const float past = std::nextafter(1e18F, 2e18F);
    EXPECT_EQ(load(clip(1e18F, 1e18F)).clips.size(), 1);
    EXPECT_THAT(refusal(clip(past, 0)), HasSubstr("accessors[0]: element 0 is too large"));
    EXPECT_THAT(refusal(clip(0, past)), HasSubstr("accessors[1]: element 0 is too large"));
}

TEST_F(GltfLimits, JsonIsBoundedInSize) {
    limits.json_bytes = file.json("").size();
    EXPECT_TRUE(load("").nodes.empty());
    EXPECT_THAT(refusal(R"("a":1)"), HasSubstr("the JSON is too large"));
}

TEST_F(GltfLimits, JsonIsBoundedInDepth) {
    const auto nested = [](std::size_t depth) {
        return R"("extras":)" + std::string(depth - 1, '[') + "0" + std::string(depth - 1, ']');
    };
    EXPECT_TRUE(load(nested(limits.json_depth)).nodes.empty());
    EXPECT_THAT(refusal(nested(limits.json_depth + 1)), HasSubstr("nested too deeply: the limit is 256"));
    EXPECT_THAT(refusal(nested(1'000'000)), HasSubstr("nested too deeply"));
}

TEST_F(GltfLimits, ListsAreBoundedInLength) {
    limits.list_length = 10;
    EXPECT_EQ(load(R"("nodes":[)" + repeated("{}", 10) + "]").nodes.size(), 10);
    EXPECT_THAT(refusal(R"("nodes":[)" + repeated("{}", 11) + "]"),
                HasSubstr("nodes: has 11 items, and the limit is 10"));
}

TEST_F(GltfLimits, AttributeSetsAreBounded) {
    file.triangle();
    const auto with_color = [](const std::string& set) {
        return R"("meshes":[{"primitives":[{"attributes":{"POSITION":0,"COLOR_)" + set + R"(":0}}]}])";
    };
    EXPECT_EQ(primitive_of(load(with_color("31"))).colors.size(), 32);
    EXPECT_THAT(refusal(with_color("32")), HasSubstr("COLOR_32: is numbered too high"));
    EXPECT_THAT(refusal(with_color(std::string(30, '9'))), HasSubstr("is numbered too high"));
    EXPECT_THAT(refusal(R"("textures":[{}],"materials":[{"normalTexture":{"index":0,"texCoord":32}}])"),
                HasSubstr("texCoord: is too high"));
}

TEST_F(GltfLimits, ACountWithNoDataBehindItIsBounded) {
    file.accessor(R"("type":"VEC3","componentType":5126,"count":2000000000)");
    EXPECT_THAT(refusal(plain_mesh), HasSubstr("accessors[0].count: the decoded data is too large"));
}

TEST_F(GltfLimits, ManySmallAccessorsShareOneBudget) {
    limits.decoded_base_bytes = 1 << 20;
    for (const char* source : {"", R"(,"bufferView":0)"}) {
        file = {};
        file.view(std::string(12'000, '\0'));
        for (int index = 0; index < 200; ++index) {
            file.accessor(std::string(R"("type":"VEC3","componentType":5126,"count":1000)") + source);
        }
        EXPECT_EQ(mesh_of(load(mesh_of_accessors(50))).primitives.size(), 50);
        EXPECT_THAT(refusal(mesh_of_accessors(200)), AllOf(HasSubstr("].count: "), HasSubstr("data is too large")));
    }
}

TEST_F(GltfLimits, TheBudgetGrowsWithTheFileUpToItsCeiling) {
    limits.decoded_base_bytes = 0;
    file.data("VEC3", std::vector<float>(30'000));
    EXPECT_EQ(primitive_of(load(plain_mesh)).positions.size(), 10'000);
    limits.decoded_bytes = 100'000;
    EXPECT_THAT(refusal(plain_mesh), HasSubstr("the limit is 100000 bytes"));
}

TEST_F(GltfLimits, EmptyObjectsAreChargedAtTheirDecodedSize) {
    limits.decoded_base_bytes = 1 << 16;
    for (const std::string list : {"nodes", "materials", "images"}) {
        EXPECT_THAT(refusal('"' + list + "\":[" + repeated("{}", 10'000) + "]"),
                    HasSubstr(list + ": the decoded data"));
    }
}

TEST_F(GltfLimits, AnAccessorUsedThousandsOfTimesIsHeldOnce) {
    file.data("VEC3", std::vector<float>(300'000));
    const Mesh& mesh =
        mesh_of(load(R"("meshes":[{"primitives":[)" + repeated(R"({"attributes":{"POSITION":0}})", 5000) + "]}]"));
    EXPECT_EQ(mesh.primitives.back().positions.size(), 100'000);
    EXPECT_EQ(mesh.primitives.back().positions.data(), mesh.primitives.front().positions.data());
}

TEST_F(GltfLimits, RunningOutOfMemoryIsAnError) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "sanitizers cannot run under a limit on address space";
#endif
    limits.decoded_base_bytes = limits.decoded_bytes = std::size_t{1} << 40;
    file.accessor(R"("type":"VEC3","componentType":5126,"count":1000000000)");
    const auto load_under_a_cap = [&] {
        const rlimit cap{rlim_t{2} << 30, rlim_t{2} << 30};
        if (setrlimit(RLIMIT_AS, &cap) == 0) std::cerr << refusal(plain_mesh);
        std::_Exit(0);
    };
    EXPECT_EXIT(load_under_a_cap(), ::testing::ExitedWithCode(0), "does not fit in memory");
}

} // namespace
} // namespace orrery::testing
