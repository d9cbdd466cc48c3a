#include "gltf/accessors.h"
#include "gltf_fixture.h"

#include <array>

namespace orrery::testing {
namespace {

namespace gltf = reading::gltf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class GltfAccessor : public GltfTest {
protected:
    /// Every component of one accessor. No property of glTF takes a MAT2 or a MAT3, so this goes below the store.
    template <std::size_t Width>
    std::vector<float> decoded(int index) {
        std::string text = file.json(R"("wanted":)" + std::to_string(index));
        const std::size_t size = text.size();
        text.append(gltf::JsonDocument::padding, ' ');
        const gltf::JsonDocument document(std::string_view(text).substr(0, size), limits);
        const gltf::Json root = document.root();
        reading::Ledger ledger("model", size, limits);
        gltf::Context context(ledger);
        const gltf::Accessors accessors(context, root["accessors"], read_buffer_views(context, root, file.binary));
        const gltf::Accessor& accessor = accessors.find(root["wanted"], {"SCALAR", "VEC2", "MAT2", "MAT3"});
        std::vector<float> components;
        for (const auto& element : accessors.floats<std::array<float, Width>>(accessor, gltf::Integers::AsDeclared)) {
            components.insert(components.end(), element.begin(), element.end());
        }
        return components;
    }

    template <class Index>
    std::string sparse(const std::vector<Index>& indices, const std::string& values) {
        const std::string index_view = file.view(bytes_of(indices));
        return R"("sparse":{"count":)" + std::to_string(indices.size()) + R"(,"indices":{"bufferView":)" + index_view +
               R"(,"componentType":)" + std::to_string(5121 + sizeof(Index) / 2 * 2) + R"(},"values":{"bufferView":)" +
               file.view("pad" + values) + R"(,"byteOffset":3}})";
    }
};

TEST_F(GltfAccessor, EveryComponentTypeKeepsItsValueAtAnyAlignment) {
    file.data<std::int8_t>("SCALAR", {-128, 0, 127});
    file.data<std::int16_t>("SCALAR", {-32768, 32767});
    file.data<std::uint8_t>("SCALAR", {0, 255});
    file.data<std::uint16_t>("SCALAR", {1, 65535});
    file.data<std::uint32_t>("SCALAR", {4'000'000'000});
    file.data("SCALAR", {-1.5F});
    EXPECT_THAT(decoded<1>(0), ElementsAre(-128, 0, 127));
    EXPECT_THAT(decoded<1>(1), ElementsAre(-32768, 32767));
    EXPECT_THAT(decoded<1>(2), ElementsAre(0, 255));
    EXPECT_THAT(decoded<1>(3), ElementsAre(1, 65535));
    EXPECT_THAT(decoded<1>(4), ElementsAre(4e9F));
    EXPECT_THAT(decoded<1>(5), ElementsAre(-1.5F));
}

TEST_F(GltfAccessor, NormalisedIntegersBecomeFractions) {
    const std::string normalized = R"("normalized":true)";
    file.data<std::int8_t>("SCALAR", {-128, -127, 0, 127}, normalized);
    file.data<std::uint8_t>("SCALAR", {0, 51, 255}, normalized);
    file.data<std::int16_t>("SCALAR", {-32768, -32767, 4681, 32767}, normalized);
    file.data<std::uint16_t>("SCALAR", {13107, 65535}, normalized);
    EXPECT_THAT(decoded<1>(0), ElementsAre(-1, -1, 0, 1));
    EXPECT_THAT(decoded<1>(1), ElementsAre(0, 0.2F, 1));
    EXPECT_THAT(decoded<1>(2), ElementsAre(-1, -1, 1.0F / 7, 1));
    EXPECT_THAT(decoded<1>(3), ElementsAre(0.2F, 1));
}

TEST_F(GltfAccessor, InterleavedElementsNeedNoPaddingAfterTheLast) {
    file.view(bytes_of<float>({1, 2, 3, 0, 4, 5, 6}), R"("byteStride":16)");
    file.accessor(R"("bufferView":0,"type":"SCALAR","componentType":5126,"count":2)");
    file.accessor(R"("bufferView":0,"byteOffset":4,"type":"VEC2","componentType":5126,"count":2)");
    EXPECT_THAT(decoded<1>(0), ElementsAre(1, 4));
    EXPECT_THAT(decoded<2>(1), ElementsAre(2, 3, 5, 6));
}

TEST_F(GltfAccessor, MatrixColumnsSkipTheirPadding) {
    file.view(bytes_of<std::uint8_t>({1, 2, 99, 99, 3, 4, 99, 99, 5, 6, 99, 99, 7, 8, 99, 99}));
    file.view(bytes_of<std::uint8_t>({1, 2, 3, 99, 4, 5, 6, 99, 7, 8, 9, 99}));
    file.view(bytes_of<std::int16_t>({1, 2, 3, 99, 4, 5, 6, 99, 7, 8, 9, 99}));
    file.accessor(R"("bufferView":0,"type":"MAT2","componentType":5121,"count":2)");
    file.accessor(R"("bufferView":1,"type":"MAT3","componentType":5121,"count":1)");
    file.accessor(R"("bufferView":2,"type":"MAT3","componentType":5122,"count":1)");
    EXPECT_THAT(decoded<4>(0), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
    EXPECT_THAT(decoded<9>(1), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9));
    EXPECT_THAT(decoded<9>(2), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9));
}

TEST_F(GltfAccessor, SparseValuesReplaceTheViewOrZeros) {
    file.data("SCALAR", {1, 2, 3, 4}, sparse<std::uint8_t>({1, 3}, bytes_of<float>({20, 40})));
    file.accessor(R"("type":"VEC2","componentType":5121,"normalized":true,"count":2,)" +
                  sparse<std::uint16_t>({1}, bytes_of<std::uint8_t>({51, 255})));
    file.accessor(R"("type":"SCALAR","componentType":5126,"count":2)");
    const std::string strided = file.view(bytes_of<float>({1, 0, 2, 0, 3}), R"("byteStride":8)");
    file.accessor(R"("type":"SCALAR","componentType":5126,"count":3,"bufferView":)" + strided + "," +
                  sparse<std::uint32_t>({0, 1}, bytes_of<float>({7, 8})));
    EXPECT_THAT(decoded<1>(0), ElementsAre(1, 20, 3, 40));
    EXPECT_THAT(decoded<2>(1), ElementsAre(0, 0, 0.2F, 1));
    EXPECT_THAT(decoded<1>(2), ElementsAre(0, 0));
    EXPECT_THAT(decoded<1>(3), ElementsAre(7, 8, 3));
}

TEST_F(GltfAccessor, IndicesMayBeSparse) {
    file.triangle();
    file.data<std::uint16_t>("SCALAR", {0, 9, 1}, sparse<std::uint8_t>({1}, bytes_of<std::uint16_t>({2})));
    const Model& model = load(R"("meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1}]}])");
    EXPECT_THAT(primitive_of(model).indices, ElementsAre(0, 2, 1));
}

TEST_F(GltfAccessor, ASparseIndexPastTheCountIsRefused) {
    file.data("VEC3", {0, 0, 0}, sparse<std::uint8_t>({1}, bytes_of<float>({1, 2, 3})));
    EXPECT_THAT(refusal(plain_mesh), HasSubstr("accessors[0].sparse.indices: holds 1"));
}

TEST_F(GltfAccessor, OneThatLeavesItsBufferIsRefusedEvenIfUnused) {
    const std::pair<const char*, const char*> cases[] = {
        {R"("count":4)", "accessors[0]: with a count of 4 it ends at byte 48, past the end of bufferViews[0]"},
        {R"("byteOffset":1)", "ends at byte 37"},
        {R"("count":9007199254740992,"byteOffset":9007199254740992)", "past the end"},
        {R"("count":18446744073709551615)", "accessors[0].count: 18446744073709551615 is too large"},
        {R"("bufferView":1)", "accessors[0].bufferView: refers to bufferViews[1]"},
        {R"("componentType":5124)", "accessors[0].componentType: 5124 is not a component type"},
        {R"("type":"VEC5")", "accessors[0].type"},
        {R"("sparse":{"count":4})", "accessors[0].sparse.count"},
        {R"("sparse":{"count":1,"indices":{"bufferView":0,"componentType":5126}})", "unsigned integers"},
        {R"("sparse":{"count":1,"indices":{"bufferView":0,"componentType":5121},"values":{"bufferView":0,"byteOffset":25}})",
         "accessors[0].sparse.values: with a count of 1 it ends at byte 37"},
    };
    for (const auto& [members, message] : cases) {
        file = {};
        file.data("VEC3", std::vector<float>(9), members);
        EXPECT_THAT(refusal(""), HasSubstr(message));
    }
}

TEST_F(GltfAccessor, ABadViewIsRefused) {
    const std::pair<const char*, const char*> cases[] = {
        {R"("byteOffset":1)", "bufferViews[0]: ends at byte 37, past the end of buffers[0]"},
        {R"("byteStride":256)", "bufferViews[0].byteStride: must be at most 252"},
        {R"("byteStride":8)", "accessors[0]: has elements of 12 bytes"},
    };
    for (const auto& [members, message] : cases) {
        file = {};
        file.view(std::string(36, '\0'), members);
        file.accessor(R"("bufferView":0,"type":"VEC3","componentType":5126,"count":3)");
        EXPECT_THAT(refusal(""), HasSubstr(message));
    }
}

} // namespace
} // namespace orrery::testing
