// Containers, encodings, URIs and the JSON itself.

#include "gltf_fixture.h"

namespace orrery::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class GltfFile : public GltfTest {
protected:
    GltfFile() { file.triangle(); }

    bool has_triangle(const std::string& bytes) {
        return mesh_of(load_bytes(bytes)).bounds == Box{{0, 0, -3}, {1, 2, 0}};
    }
};

TEST_F(GltfFile, IsRecognisedByContentNotByEnding) {
    for (const char* name : {"SHIP.GLB", "ship.gltf"}) {
        EXPECT_TRUE(assets.load_model(folder.write(name, file.glb(plain_mesh)))) << name;
    }
}

TEST_F(GltfFile, MayStartWithAByteOrderMark) {
    folder.write("data.bin", file.binary);
    EXPECT_TRUE(has_triangle("\xEF\xBB\xBF\r\n" + file.json(plain_mesh, "data.bin")));
}

TEST_F(GltfFile, OfAnotherKindSaysWhatItIs) {
    EXPECT_THAT(refusal_of_bytes(""), HasSubstr("is empty"));
    EXPECT_THAT(refusal_of_bytes("\xEF\xBB\xBF \n"), HasSubstr("is empty"));
    EXPECT_THAT(refusal_of_bytes("<html>"), HasSubstr("is not glTF"));
    EXPECT_THAT(refusal_of_bytes(std::string("\xFF\xFE{\0}\0", 6)), HasSubstr("save it as UTF-8"));
    EXPECT_THAT(refusal_of_bytes("version https://git-lfs.github.com/spec/v1"), HasSubstr("Git LFS pointer"));
    EXPECT_THAT(refusal_of_bytes("{}"), HasSubstr("asset: is missing"));
    EXPECT_THAT(refusal_of_bytes(R"({"asset":{"version":"1.0"}})"), HasSubstr("asset.version: glTF \"1.0\""));
}

TEST_F(GltfFile, OfALaterMinorVersionLoadsUnlessItInsists) {
    EXPECT_TRUE(load_bytes(R"({"asset":{"version":"2.1"}})").nodes.empty());
    EXPECT_THAT(refusal_of_bytes(R"({"asset":{"version":"2.1","minVersion":"2.1"}})"), HasSubstr("asset.minVersion"));
}

TEST_F(GltfFile, GlbMayHaveOddPaddingUnknownChunksAndTrailingBytes) {
    std::string json = file.json(plain_mesh);
    while (json.size() % 4 != 1) json += ' ';
    const std::string binary = glb_chunk(GltfWriter::binary_type(), file.binary, '\0');
    const std::string unknown = glb_chunk("XTRA", "hello", '\0');
    const std::string unpadded = bytes_of<std::uint32_t>({static_cast<std::uint32_t>(json.size())}) + "JSON" + json;
    EXPECT_TRUE(has_triangle(glb_of(glb_chunk("JSON", json, '\0') + binary)));
    EXPECT_TRUE(has_triangle(glb_of(glb_chunk("JSON", json, ' ') + unknown + binary + unknown) + "trailing"));
    EXPECT_TRUE(has_triangle(glb_of(unpadded + binary)));
    EXPECT_TRUE(has_triangle(glb_of(unpadded + "   " + binary)));
}

TEST_F(GltfFile, BrokenGlbNamesTheChunk) {
    const std::string whole = file.glb(plain_mesh);
    EXPECT_THAT(refusal_of_bytes(whole.substr(0, 40)), HasSubstr("GLB header: the file is cut short"));
    EXPECT_THAT(refusal_of_bytes(glb_of(whole.substr(12, whole.size() - 16))), HasSubstr("GLB chunk 1: is cut short"));
    EXPECT_THAT(refusal_of_bytes("glTF\1" + whole.substr(5)), HasSubstr("version 1 is not supported"));
    EXPECT_THAT(refusal_of_bytes(glb_of(glb_chunk("XTRA", "{}", ' '))), HasSubstr("not the JSON chunk"));
    EXPECT_THAT(refusal_of_bytes(glb_of(glb_chunk("JSON", file.json(""), ' '))), HasSubstr("no BIN chunk"));
}

TEST_F(GltfFile, UrisMayBeEncodedRawOrWrittenForWindows) {
    for (const char* name : {"a b.bin", "größe.bin", "100%.bin", "raw%20.bin", "sub/a+#.bin"}) {
        folder.write(name, file.binary);
    }
    for (const char* uri : {"a%20b.bin", "a b.bin", " ./a b.bin ", "größe.bin", "gr%C3%b6%C3%9Fe.bin",
                            R"(gr\u00f6\u00dfe.bin)", "100%.bin", "100%25.bin", "raw%20.bin", R"(sub\\a+#.bin)"}) {
        EXPECT_TRUE(has_triangle(file.json(plain_mesh, uri))) << uri;
    }
}

TEST_F(GltfFile, UrisStartFromTheModelsFolder) {
    folder.write("data/a.bin", file.binary);
    folder.write("models/a.gltf", file.json(plain_mesh, "../data/a.bin"));
    EXPECT_TRUE(assets.load_model("models/a.gltf"));
}

TEST_F(GltfFile, DataUrisAreDecoded) {
    file = {};
    file.data<std::uint8_t>("VEC3", {1, 2, 3, 251, 255, 191, 7});
    for (const char* uri :
         {"data:application/octet-stream;base64,AQID+/+/Bw==", "DATA:;BASE64,AQID-_-_Bw",
          R"(data:application/gltf-buffer;base64,AQID\r\n%2B/+/Bw%3D%3D)", "data:,%01%02%03%fb%FF%BF%07"}) {
        EXPECT_EQ(mesh_of(load_bytes(file.json(plain_mesh, uri))).bounds, (Box{{1, 2, 3}, {251, 255, 191}})) << uri;
    }
    EXPECT_THAT(refusal_of_bytes(file.json("", "data:;base64,AQ*D")), HasSubstr("buffers[0].uri: character 3"));
    EXPECT_THAT(refusal_of_bytes(file.json("", "data:;base64,AQIDB")), HasSubstr("cut short"));
    EXPECT_THAT(refusal_of_bytes(file.json("", "data:;base64")), HasSubstr("no comma"));
}

TEST_F(GltfFile, RemoteAndAbsoluteUrisAreRefused) {
    const std::string present = folder.write("data.bin", file.binary);
    for (const std::string& uri : {"file://" + present, present, "/" + present, "%2F" + present,
                                   std::string("https://example.invalid/data.bin"), std::string("C:/data.bin")}) {
        EXPECT_THAT(refusal_of_bytes(file.json("", uri)), HasSubstr("only relative paths and data URIs")) << uri;
    }
    EXPECT_THAT(refusal_of_bytes(file.json("", "data.bin%00.png")), HasSubstr("is not a file name"));
}

TEST_F(GltfFile, AMissingOrShortBufferIsNamed) {
    EXPECT_THAT(refusal_of_bytes(file.json("", "gone.bin")), HasSubstr("buffers[0].uri: \"gone.bin\" cannot be read"));
    EXPECT_THAT(refusal_of_bytes(file.json("", ".")), HasSubstr("\".\" is a folder"));
    folder.write("short.bin", file.binary.substr(0, 35));
    EXPECT_THAT(refusal_of_bytes(file.json("", "short.bin")),
                HasSubstr("buffers[0].byteLength: is 36, but \"short.bin\" has only 35 bytes"));
}

TEST_F(GltfFile, OnlyUnsupportedRequiredExtensionsAreRefused) {
    EXPECT_EQ(load(R"("extensionsUsed":["ACME_glow"],"nodes":[{"extensions":{"ACME_glow":{"a":[1]}}}],
                      "extensionsRequired":["KHR_mesh_quantization","KHR_texture_transform"])")
                  .nodes.size(),
              1);
    EXPECT_THAT(refusal(R"("extensionsRequired":["KHR_draco_mesh_compression","KHR_texture_transform","ACME_glow"])"),
                AllOf(HasSubstr("extensionsRequired: "), HasSubstr(R"("KHR_draco_mesh_compression", "ACME_glow")")));
}

TEST_F(GltfFile, BrokenJsonGivesLineAndColumn) {
    EXPECT_THAT(refusal_of_bytes("{\n  \"é\": [1,,2]\n}"), HasSubstr("line 2, column 11: broken JSON"));
    EXPECT_THAT(refusal_of_bytes("{\n\"a\": NaN}"), HasSubstr("line 2, column 6: broken JSON"));
    EXPECT_THAT(refusal_of_bytes("{\"a\": 1e999}"), HasSubstr("line 1, column 11: broken JSON: number overflow"));
    EXPECT_THAT(refusal_of_bytes("{\"a\": \"caf\xE9\"}"), AllOf(HasSubstr("line 1"), HasSubstr("UTF-8")));
    EXPECT_THAT(refusal_of_bytes("{\"a\": [1"), HasSubstr("cut short"));
}

TEST_F(GltfFile, JsonIsReadByValueNotBySpelling) {
    const Model& model = load(R"("nodes":[{"children":[1.0,2e0],"mesh":null,"name":"first","n\u0061me":"last"},
        {"translation":[100000000000000000000,0,3.4028235e38]},{"extras":340282346638528859811704183484516925440}])");
    ASSERT_EQ(model.nodes.size(), 3);
    EXPECT_EQ(model.nodes[0].name, "last");
    EXPECT_EQ(model.nodes[1].transform.position, glm::vec3(1e20F, 0, std::numeric_limits<float>::max()));
    EXPECT_EQ(model.nodes[2].parent, 0);
}

TEST_F(GltfFile, AMistypedValueIsNamedByItsPlace) {
    const std::pair<const char*, const char*> cases[] = {
        {R"("nodes":{})", "nodes: must be an array, not an object"},
        {R"("nodes":[{},null])", "nodes[1]: must be an object, not null"},
        {R"("nodes":[{},{},{"name":4}])", "nodes[2].name: must be a string, not 4"},
        {R"("nodes":[{"children":[1.5]}])", "nodes[0].children[0]: must be a whole number"},
        {R"("nodes":[{"mesh":-1}])", "nodes[0].mesh: must be a whole number"},
        {R"("nodes":[{"mesh":4294967296}])", "nodes[0].mesh: refers to meshes[4294967296]"},
        {R"("nodes":[{"skin":1e30}])", "is too large"},
        {R"("nodes":[{"scale":[1,1]}])", "nodes[0].scale: must have 3 numbers, not 2"},
        {R"("nodes":[{"scale":[1,"1",1]}])", "nodes[0].scale[1]: must be a number, not the string \"1\""},
        {R"("nodes":[{"scale":[1,1,1e39]}])", "is too large for a 32-bit float"},
        {R"("materials":[{"doubleSided":1}])", "materials[0].doubleSided: must be true or false"},
        {R"("meshes":[{"primitives":[{}]}])", "meshes[0].primitives[0].attributes: is missing"},
    };
    for (const auto& [members, message] : cases) EXPECT_THAT(refusal(members), HasSubstr(message));
}

} // namespace
} // namespace orrery::testing
