#include "model_fixture.h"

#if ORRERY_WITH_IMAGES
#include "picture_fixture.h"
#endif

#include <glm/gtc/matrix_transform.hpp>

#include <format>

// assimp 6.0 never frees its copy of the keys of morph weights. LeakSanitizer looks this function up by name.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() {
    return "leak:Assimp::FBX::FBXConverter::ProcessMorphAnimDatas\n";
}

namespace orrery::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::string array(const std::string& name, const std::string& numbers) {
    return name + ": *" + std::to_string(1 + std::ranges::count(numbers, ',')) + " {\na: " + numbers + "\n}\n";
}

std::string property(const std::string& name, const std::string& type, const std::string& value) {
    return "P: \"" + name + "\", \"" + type + R"(", "", "A", )" + value + '\n';
}

std::string triple(const std::string& name, const std::string& value) {
    return property(name, "Vector3D", value);
}

std::string properties(const std::string& list) {
    return "Properties70: {\n" + list + "}\n";
}

glm::mat4 moved(glm::vec3 offset) {
    return glm::translate(glm::mat4(1), offset);
}

glm::mat4 turned(float degrees, glm::vec3 axis) {
    return glm::rotate(glm::mat4(1), glm::radians(degrees), axis);
}

glm::mat4 scaled(glm::vec3 scale) {
    return glm::scale(glm::mat4(1), scale);
}

void expect_near(const Affine& actual, const glm::mat4& expected, float tolerance = 1e-4F) {
    for (int column = 0; column < 4; ++column) {
        EXPECT_THAT(actual.column(column), within(glm::vec3(expected[column]), tolerance)) << "column " << column;
    }
}

/// Writes FBX as text. The unit is the metre unless `settings` say otherwise.
class Fbx : public ModelTest {
protected:
    int object(const std::string& kind, const std::string& name, const std::string& type, const std::string& body,
               int parent, const std::string& slot = "") {
        objects_ +=
            kind + ": " + std::to_string(++last_id_) + ", \"" + name + "\", \"" + type + "\" {\n" + body + "}\n";
        if (parent >= 0) connect(last_id_, parent, slot);
        return last_id_;
    }

    void connect(int child, int parent, const std::string& slot = "") {
        const std::string ids = std::to_string(child) + ',' + std::to_string(parent);
        connections_ += slot.empty() ? "C: \"OO\"," + ids + '\n' : "C: \"OP\"," + ids + ", \"" + slot + "\"\n";
    }

    int node(const std::string& name, const std::string& list = "", int parent = 0) {
        return object("Model", "Model::" + name, "Mesh", "Version: 232\n" + properties(list), parent);
    }

    /// Adds an attribute with a value for each corner to the next geometry.
    void layer(const std::string& kind, const std::string& name, const std::string& numbers, int set = 0,
               const std::string& mapping = "ByPolygonVertex") {
        const std::string type = "LayerElement" + kind;
        layers_ += type + ": " + std::to_string(set) + " {\nMappingInformationType: \"" + mapping +
                   "\"\nReferenceInformationType: \"" + (kind == "Material" ? "IndexToDirect" : "Direct") + "\"\n" +
                   array(name, numbers) + "}\nLayer: 0 {\nLayerElement: {\nType: \"" + type +
                   "\"\nTypedIndex: " + std::to_string(set) + "\n}\n}\n";
    }

    int geometry(int owner, const std::string& vertices = "0,0,0,1,0,0,0,1,0", const std::string& faces = "0,1,-3") {
        return object("Geometry", "Geometry::Shape", "Mesh",
                      array("Vertices", vertices) + array("PolygonVertexIndex", faces) + std::exchange(layers_, ""),
                      owner);
    }

    int material(int owner, const std::string& list) {
        return object("Material", "Material::Paint", "", "ShadingModel: \"phong\"\n" + properties(list), owner);
    }

    void cluster(int skin, int bone, const std::string& vertices, const std::string& weights, glm::vec3 bound_at) {
        const auto matrix = [](glm::vec3 at) {
            return std::format("1,0,0,0,0,1,0,0,0,0,1,0,{},{},{},1", at.x, at.y, at.z);
        };
        connect(bone, object("Deformer", "SubDeformer::", "Cluster",
                             array("Indexes", vertices) + array("Weights", weights) +
                                 array("Transform", matrix(-bound_at)) + array("TransformLink", matrix(bound_at)),
                             skin));
    }

    /// Starts a clip that runs from second 1 to second 3 of the file.
    void clip(const std::string& name) {
        const std::string span = property("LocalStart", "KTime", std::to_string(second)) +
                                 property("LocalStop", "KTime", std::to_string(3 * second));
        layer_ = object("AnimationLayer", "AnimLayer::", "", "",
                        object("AnimationStack", "AnimStack::" + name, "", properties(span), -1));
    }

    /// The keys of each curve are spread evenly over the clip.
    void animate(int target, const std::string& slot, const std::vector<std::string>& curves) {
        const int group = object("AnimationCurveNode", "AnimCurveNode::", "", properties(""), layer_);
        connect(group, target, slot);
        for (std::size_t lane = 0; lane < curves.size(); ++lane) {
            const std::int64_t steps = std::ranges::count(curves[lane], ',');
            std::string times = std::to_string(second);
            for (int step = 1; step <= steps; ++step) times += ',' + std::to_string(second + 2 * second * step / steps);
            object("AnimationCurve", "AnimCurve::", "", array("KeyTime", times) + array("KeyValueFloat", curves[lane]),
                   group, "d|" + (curves.size() == 1 ? slot : std::string(1, "XYZ"[lane])));
        }
    }

    /// Z is up and the front is -Y, as in 3ds Max, and the unit is half a metre.
    void use_other_space() {
        settings = property("UnitScaleFactor", "double", "50") + property("UpAxis", "int", "2") +
                   property("FrontAxis", "int", "1") + property("FrontAxisSign", "int", "-1");
    }

    static glm::mat4 from_other_space(const glm::mat4& movement) {
        const glm::mat4 way = turned(-90, {1, 0, 0}) * scaled(glm::vec3(0.5F));
        return way * movement * glm::inverse(way);
    }

    std::string text() const {
        return "; FBX 7.4.0 project file {\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\nGlobalSettings: {\n" +
               properties(settings + property("TimeMode", "enum", "11")) + "}\nObjects: {\n" + objects_ +
               "}\nConnections: {\n" + connections_ + "}";
    }

    detail::ModelContents load() const { return read("model.fbx", text()); }
    std::string refused() const { return refusal("model.fbx", text()); }

    std::string settings = property("UnitScaleFactor", "double", "100");

private:
    static constexpr std::int64_t second = 46'186'158'000;

    std::string objects_;
    std::string connections_;
    std::string layers_;
    int last_id_ = 0;
    int layer_ = 0;
};

TEST_F(Fbx, UnitsAndAxesBecomeTheEngines) {
    use_other_space();
    layer("Normal", "Normals", repeated("0,0,1", 3));
    geometry(node("Floor", triple("Lcl Translation", "2,4,6") + triple("Lcl Rotation", "0,0,90") +
                               triple("Lcl Scaling", "1,2,3")));
    const auto model = load();
    ASSERT_EQ(model.nodes.size(), 1);
    EXPECT_EQ(model.nodes[0].name, "Floor");
    EXPECT_FALSE(model.nodes[0].shear);
    expect_near(model.nodes[0].transform.matrix(), moved({1, 3, -2}) * turned(90, {0, 1, 0}) * scaled({1, 3, 2}));
    const Primitive& floor = model.meshes.at(0).primitives.at(0);
    EXPECT_THAT(floor.positions, ElementsAre(near(0, 0, 0), near(0.5, 0, 0), near(0, 0, -0.5)));
    EXPECT_THAT(floor.normals, Each(near(0, 1, 0)));
    EXPECT_THAT(model.warnings, IsEmpty());
}

TEST_F(Fbx, ALeftHandedFileKeepsItsFrontFacesAndItsTurns) {
    settings = property("FrontAxisSign", "int", "-1");
    layer("Normal", "Normals", repeated("0,0,1", 3));
    geometry(node("A", triple("PreRotation", "0,30,0")));
    const auto model = load();
    expect_near(model.nodes.at(0).transform.matrix(), turned(-30, {0, 1, 0}));
    const Primitive& face = model.meshes.at(0).primitives.at(0);
    const auto corner = [&](int index) { return face.positions[face.indices[index]] * 100.F; };
    EXPECT_THAT(glm::cross(corner(1) - corner(0), corner(2) - corner(0)), near(0, 0, -1));
    EXPECT_THAT(face.normals, Each(near(0, 0, -1)));
}

TEST_F(Fbx, PivotsFoldIntoOneNodeAtRestAndInEveryClip) {
    use_other_space();
    const int door = node("Door", triple("Lcl Translation", "1,2,3") + triple("RotationOffset", "0,1,0") +
                                      triple("RotationPivot", "2,0,0") + triple("PreRotation", "30,0,0") +
                                      triple("PostRotation", "0,20,0") + triple("ScalingOffset", "0,0,1") +
                                      triple("ScalingPivot", "1,1,0") + triple("Lcl Scaling", "1,-2,3"));
    const int joint = node("Joint", triple("PreRotation", "0,0,90") + triple("Lcl Translation", "0,5,0"), door);
    clip("Open");
    animate(door, "Lcl Rotation", {"0,0", "0,0", "0,120"});
    animate(joint, "Lcl Rotation", {"0,60", "0,0", "0,0"});
    clip("Grow");
    animate(door, "Lcl Scaling", {"1,3", "-2,0", "3,3"});
    animate(door, "Lcl Translation", {"1,1,5", "2,2", "3,3"});

    // The formula of the FBX SDK's manual.
    const auto expected = [](float x, float angle, glm::vec3 scale) {
        return from_other_space(moved({x, 2, 3}) * moved({0, 1, 0}) * moved({2, 0, 0}) * turned(30, {1, 0, 0}) *
                                turned(angle, {0, 0, 1}) * turned(-20, {0, 1, 0}) * moved({-2, 0, 0}) *
                                moved({0, 0, 1}) * moved({1, 1, 0}) * scaled(scale) * moved({-1, -1, 0}));
    };
    const auto model = load();
    ASSERT_EQ(model.nodes.size(), 2);
    ASSERT_EQ(model.clips.size(), 2);
    EXPECT_EQ(model.nodes[0].name, "Door");
    EXPECT_EQ(model.clips[0].name, "Open");
    EXPECT_FLOAT_EQ(model.clips[0].duration, 2);
    expect_near(world_matrices(model)[0], expected(1, 0, {1, -2, 3}));
    for (const float time : {0.F, 0.31F, 1.F, 1.77F, 2.F}) {
        SCOPED_TRACE(time);
        const std::vector<Affine> opening = world_matrices(model, model.clips[0], time);
        const glm::mat4 swung = expected(1, 60 * time, {1, -2, 3});
        expect_near(opening[0], swung, 1e-3F);
        expect_near(opening[1],
                    swung * from_other_space(moved({0, 5, 0}) * turned(90, {0, 0, 1}) * turned(30 * time, {1, 0, 0})),
                    1e-3F);
        expect_near(world_matrices(model, model.clips[1], time)[0],
                    expected(std::max(1.F, 4 * time - 3), 0, {1 + time, time - 2, 3}));
    }
}

TEST_F(Fbx, APlainNodeIsAnimatedInSecondsAndMetres) {
    use_other_space();
    const int box = node("Box", triple("Lcl Scaling", "1,2,3"));
    clip("Rise");
    animate(box, "Lcl Translation", {"0,0", "0,0", "0,8"});
    animate(box, "Lcl Rotation", {"0,0", "0,0", "0,90"});
    const auto model = load();
    expect_near(world_matrices(model, model.clips.at(0), 0.5F).at(0),
                moved({0, 1, 0}) * turned(22.5F, {0, 1, 0}) * scaled({1, 3, 2}));
}

TEST_F(Fbx, AGeometricTransformMovesTheMeshButNotTheChildren) {
    const int parent = node("Parent", triple("GeometricTranslation", "0,0,5") + triple("GeometricScaling", "2,3,1"));
    const int shape = geometry(parent);
    connect(shape, node("Child", triple("Lcl Translation", "1,0,0"), parent));
    connect(shape, node("Twin"));
    const auto model = load();
    ASSERT_EQ(model.nodes.size(), 3);
    EXPECT_EQ(model.nodes[1].parent, 0);
    expect_near(world_matrices(model)[1], moved({1, 0, 0}));
    EXPECT_EQ(model.meshes.at(model.nodes[0].mesh.index()).bounds, (Box{{0, 0, 5}, {2, 3, 5}}));
    EXPECT_EQ(model.meshes.at(model.nodes[1].mesh.index()).bounds, (Box{{0, 0, 0}, {1, 1, 0}}));
    EXPECT_EQ(model.nodes[1].mesh, model.nodes[2].mesh);
}

TEST_F(Fbx, EveryAttributeAndMaterialArrives) {
    const int owner = node("Quad");
    layer("Normal", "Normals", repeated("0,0,1", 6));
    layer("Tangent", "Tangents", repeated("1,0,0", 6));
    layer("Binormal", "Binormals", repeated("0,1,0", 3) + ',' + repeated("0,-1,0", 3));
    layer("UV", "UV", repeated("0.5,0.25", 6));
    layer("UV", "UV", repeated("1,1", 6), 1);
    layer("Color", "Colors", repeated("1,0.5,0,0.5", 6));
    layer("Material", "Materials", "0,1", 0, "ByPolygon");
    geometry(owner, "0,0,0,1,0,0,0,1,0,1,1,0", "0,1,-3,2,1,-4");
    material(owner, triple("DiffuseColor", "1,0.5,0") + property("DiffuseFactor", "Number", "0.5") +
                        property("ShininessExponent", "Number", "25"));
    material(owner, property("Opacity", "Number", "0.5") + triple("EmissiveColor", "0,1,0"));
    const auto model = load();
    const std::vector<Primitive>& parts = model.meshes.at(0).primitives;
    ASSERT_EQ(parts.size(), 2);
    EXPECT_THAT(parts[0].tangents[0], near(1, 0, 0, 1));
    EXPECT_THAT(parts[1].tangents[0], near(1, 0, 0, -1));
    EXPECT_THAT(parts[0].texcoords.at(0)[0], near(0.5, 0.75));
    EXPECT_THAT(parts[0].texcoords.at(1)[0], near(1, 0));
    EXPECT_THAT(parts[0].colors.at(0)[0], near(1, 0.21404, 0, 0.5));
    const Material& first = model.materials.at(parts[0].material.index());
    const Material& other = model.materials.at(parts[1].material.index());
    EXPECT_THAT(first.base_color, near(0.5, 0.25, 0, 1));
    EXPECT_FLOAT_EQ(first.roughness, 0.5F);
    EXPECT_EQ(other.alpha_mode, AlphaMode::Blend);
    EXPECT_THAT(other.emissive, near(0, 1, 0));
}

TEST_F(Fbx, ASkinKeepsEveryWeightAndRestsWhereItsMeshDoes) {
    use_other_space();
    const int body = node("Body", triple("Lcl Translation", "0,3,0") + triple("GeometricTranslation", "0,0,2"),
                          node("Holder", triple("Lcl Translation", "7,0,0")));
    // The first and last vertex differ only in their weights.
    const int skin =
        object("Deformer", "Deformer::", "Skin", "", geometry(body, "0,0,0,1,0,0,0,1,0,0,0,0", "0,1,-3,3,1,-3"));
    for (int bone = 1; bone <= 5; ++bone) {
        const std::string number = std::to_string(bone);
        cluster(skin, node("Bone" + number, triple("Lcl Translation", "0,0," + number)), "0,1", number + ",1",
                {0, 0, bone});
    }
    const auto model = load();
    const Skin& bones = model.skins.at(model.nodes.at(1).skin.index());
    const std::vector<Affine> worlds = world_matrices(model);
    ASSERT_EQ(bones.joints.size(), 6);
    EXPECT_EQ(model.meshes.at(0).joint_count, 6);
    for (std::size_t joint = 0; joint < 6; ++joint) {
        expect_near(worlds[bones.joints[joint]] * bones.inverse_bind_matrices[joint],
                    from_other_space(moved({7, 3, 0})));
    }
    const Primitive& skinned = model.meshes[0].primitives.at(0);
    ASSERT_EQ(skinned.positions.size(), 4);
    ASSERT_EQ(skinned.weights.size(), 2);
    EXPECT_THAT(skinned.weights[0][0] * 15.F, near(5, 4, 3, 2));
    EXPECT_THAT(skinned.weights[1][0] * 15.F, near(1, 0, 0, 0));
    EXPECT_EQ(model.nodes[bones.joints[skinned.joints[0][0].x]].name, "Bone5");
    EXPECT_THAT(skinned.weights[0][3], near(1, 0, 0, 0));
    EXPECT_EQ(model.nodes[bones.joints[skinned.joints[0][3].x]].name, "Body");
}

TEST_F(Fbx, MorphTargetsAreOffsetsInOrderOfNameAndTheirWeightsAreAnimated) {
    use_other_space();
    const int shapes = object("Deformer", "Deformer::", "BlendShape", "", geometry(node("Face")));
    clip("Talk");
    for (const auto& [name, offset, keys] :
         {std::tuple<std::string, std::string, std::string>("Smile", "0,0,2", "0,100"),
          {"Blink", "4,0,0", "0,50,0"},
          {"Wink", "0,6,0", "20,20"}}) {
        const int channel =
            object("Deformer", "SubDeformer::" + name, "BlendShapeChannel", "DeformPercent: 0\n", shapes);
        object("Geometry", "Geometry::" + name, "Shape",
               array("Indexes", "1") + array("Vertices", offset) + array("Normals", "0,0,0"), channel);
        animate(channel, "DeformPercent", {keys});
    }
    const auto model = load();
    EXPECT_THAT(model.warnings, IsEmpty());
    EXPECT_THAT(model.nodes.at(0).morph_weights, ElementsAre(0, 0, 0));
    const std::vector<MorphTarget>& targets = model.meshes.at(0).primitives.at(0).targets;
    EXPECT_THAT(targets.at(0).positions, ElementsAre(near(0, 0, 0), near(2, 0, 0), near(0, 0, 0)));
    EXPECT_THAT(targets.at(1).positions[1], near(0, 1, 0));
    glm::vec3 weights(0);
    model.clips.at(0).tracks.at(0).sample_weights(1.5F, std::span(&weights.x, 3));
    EXPECT_THAT(weights, near(0.25, 0.75, 0.2));
}

#if ORRERY_WITH_IMAGES
TEST_F(Fbx, TexturesAreEmbeddedOrBesideTheModel) {
    std::string base64;
    const std::string png = png_of({Pixel(1)}) + std::string(2, '\0');
    for (std::size_t bit = 0; bit < png.size() / 3 * 24; bit += 6) {
        const int pair = static_cast<unsigned char>(png[bit / 8]) << 8 | static_cast<unsigned char>(png[bit / 8 + 1]);
        base64 += "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[pair >> (10 - bit % 8) & 63];
    }
    folder.write("normal.png", png_of({Pixel(2)}));
    const int owner = node("Wall");
    layer("Material", "Materials", "0", 0, "AllSame");
    geometry(owner);
    const int paint = material(owner, "");
    const auto texture = [&](const std::string& slot, const std::string& body) {
        return object("Texture", "Texture::", "", body, paint, slot);
    };
    const std::string inside = "RelativeFilename: \"maps\\colour.png\"\n";
    object("Video", "Video::", "Clip", inside + "Content: , \"" + base64 + "\"\n",
           texture("DiffuseColor", inside + properties("")));
    texture("NormalMap", "RelativeFilename: \"C:\\art\\normal.png\"\n" +
                             properties(triple("Scaling", "2,3,1") + triple("Translation", "0.5,0.25,0")));

    const auto model = load();
    EXPECT_THAT(model.warnings, IsEmpty());
    const Material& wall = model.materials.at(0);
    EXPECT_THAT(model.images.at(wall.base_color_texture.image.index()).pixels, ElementsAre(Pixel(1)));
    EXPECT_THAT(model.images.at(wall.normal_texture.image.index()).pixels, ElementsAre(Pixel(2)));
    EXPECT_EQ(wall.base_color_texture.transform, TextureTransform{});
    // The file's (0, 0) goes to (0.5, 0.25).
    EXPECT_THAT(glm::vec2(0, 1) * wall.normal_texture.transform.scale + wall.normal_texture.transform.offset,
                near(0.5, 0.75));
    EXPECT_THAT(model.files, ::testing::Contains(folder.path() / "normal.png"));
}
#endif

TEST_F(Fbx, ANameThatTwoAnimatedNodesShareIsAWarning) {
    node("Twin");
    clip("Move");
    animate(node("Twin"), "Lcl Translation", {"0,1", "0,0", "0,0"});
    EXPECT_THAT(load().warnings, ElementsAre(HasSubstr("clip \"Move\": several nodes are named \"Twin\"")));
}

TEST_F(Fbx, CutShortAtAnyByteIsRefused) {
    geometry(node("A"));
    const std::string whole = text();
    for (std::size_t size = 0; size < whole.size(); ++size)
        ASSERT_NE(refusal("cut.fbx", whole.substr(0, size)), "(it loaded)");
    EXPECT_THAT(refusal("cut.fbx", whole.substr(0, whole.size() - 1)), HasSubstr(": the file is cut short"));
    EXPECT_EQ(read("marked.obj", "\xEF\xBB\xBF" + whole).nodes.size(), 1);
}

TEST_F(Fbx, BadNumbersAreRefused) {
    const int owner = node("A");
    clip("Move");
    animate(owner, "Lcl Translation", {"0,1e30", "0,0", "0,0"});
    EXPECT_THAT(refused(), HasSubstr("clip \"Move\": a key is not finite"));
    node("B", triple("Lcl Translation", "1e39,0,0"));
    EXPECT_THAT(refused(), HasSubstr("node \"B\": its transform is not finite"));
    settings = property("UpAxis", "int", "0");
    EXPECT_THAT(refused(), HasSubstr("must be 0, 1 and 2"));
    settings = property("UnitScaleFactor", "double", "-1");
    EXPECT_THAT(refused(), HasSubstr("UnitScaleFactor"));
    geometry(owner, "0,0,0,1,0,0,0,1e39,0");
    EXPECT_THAT(refused(), HasSubstr("mesh \"Shape\": a position is not finite"));
    object("Geometry", "Geometry::", "Line", array("Points", "0,0,0,1,0,0") + array("PointsIndex", "0,-9"), node("C"));
    EXPECT_NE(refused(), "(it loaded)");
}

TEST_F(Fbx, ManyTurnsAreKeptButADamagedAngleIsRefused) {
    clip("Spin");
    animate(node("Wheel"), "Lcl Rotation", {"0,0", "0,0", "0,720"});
    const auto model = load();
    expect_near(world_matrices(model, model.clips.at(0), 1.25F).at(0), turned(450, {0, 0, 1}), 1e-3F);
    animate(node("Broken"), "Lcl Rotation", {"0,0", "0,1e12", "0,0"});
    EXPECT_THAT(refused(), HasSubstr(": an angle is not finite, or far too large"));
}

TEST_F(Fbx, NodesAreBoundedInDepthAndMayNotFormACycle) {
    int last = 0;
    for (std::size_t depth = 0; depth < limits.fbx_depth; ++depth)
        last = node("Link", triple("RotationPivot", "1,0,0"), last);
    EXPECT_EQ(load().nodes.size(), limits.fbx_depth);
    limits.list_length = 10;
    EXPECT_THAT(refused(), HasSubstr("too many nodes"));
    limits = {};
    connect(1, last);
    EXPECT_THAT(refused(), HasSubstr("the nodes form a cycle or are nested too deeply"));
    EXPECT_THAT(refusal("deep.fbx", repeated("A: {", 100'000)), HasSubstr("line 1: the records are nested too deeply"));
}

TEST_F(Fbx, ABinaryFileIsMeasuredBeforeItIsInflated) {
    const auto header = [](std::uint32_t version) {
        return std::string("Kaydara FBX Binary  \0\x1A\0", 23) + bytes_of<std::uint32_t>({version});
    };
    const std::string array_record =
        bytes_of<std::uint32_t>({54, 1, 13}) + "\1Ad" + bytes_of<std::uint32_t>({500'000'000, 1, 0});
    EXPECT_THAT(refusal("a.fbx", header(7400) + array_record), HasSubstr("the decoded data is too large"));
    EXPECT_THAT(refusal("a.fbx", header(7400) + array_record.substr(0, 20)), HasSubstr("the file is cut short"));
    EXPECT_THAT(refusal("a.fbx", header(6100)), HasSubstr("export as FBX 2011 or later"));
}

TEST_F(Fbx, ABinaryFileOfEitherWidthIsRead) {
    for (const std::uint32_t version : {7400, 7500}) {
        std::string bytes = std::string("Kaydara FBX Binary  \0\x1A\0", 23) + bytes_of<std::uint32_t>({version});
        const std::size_t width = version < 7500 ? 4 : 8;
        const auto word = [&](std::size_t value) { return bytes_of<std::uint64_t>({value}).substr(0, width); };
        const auto id = [](std::int64_t value) { return 'L' + bytes_of<std::int64_t>({value}); };
        const auto words = [](const std::string& value) {
            return 'S' + bytes_of<std::uint32_t>({static_cast<std::uint32_t>(value.size())}) + value;
        };
        const auto record = [&](const std::string& name, int count, const std::string& values,
                                const std::function<void()>& inside = {}) {
            const std::size_t start = bytes.size();
            bytes += word(0) + word(count) + word(values.size()) + static_cast<char>(name.size());
            bytes.append(name).append(values);
            if (inside) inside(), bytes.append(3 * width + 1, '\0');
            bytes.replace(start, width, word(bytes.size()));
        };
        record("FBXHeaderExtension", 0, "", [&] { record("FBXVersion", 1, 'I' + bytes_of<std::uint32_t>({version})); });
        record("Objects", 0, "", [&] {
            record("Model", 3, id(5) + words({"Hip\0\1Model", 10}) + words("Null"),
                   [&] { record("Version", 1, 'I' + bytes_of<int>({232})); });
        });
        record("Connections", 0, "", [&] { record("C", 3, words("OO") + id(5) + id(0)); });
        const std::size_t sound = bytes.size();
        bytes.append(3 * width + 1, '\0');
        EXPECT_EQ(read("a.fbx", bytes).nodes.at(0).name, "Hip");
        limits.list_length = 0;
        EXPECT_THAT(refusal("a.fbx", bytes), HasSubstr("Connections: there are too many nodes"));
        limits = {};

        bytes.resize(sound);
        const std::string angles = 'f' + bytes_of<std::uint32_t>({2, 0, 8}) + bytes_of<float>({0, 1e30F});
        record("Objects", 0, "",
               [&] { record("AnimationCurve", 1, id(7), [&] { record("KeyValueFloat", 1, angles); }); });
        record("Connections", 0, "", [&] {
            record("C", 4, words("OP") + id(6) + id(5) + words("Lcl Rotation"));
            record("C", 4, words("OP") + id(7) + id(6) + words("d|X"));
        });
        EXPECT_THAT(refusal("a.fbx", bytes.append(3 * width + 1, '\0')), HasSubstr("AnimationCurve 7: an angle"));
    }
}

class ExportedModel : public ModelTest {
protected:
    void SetUp() override {
        if (!sample_models()) GTEST_SKIP() << "there are no sample models";
    }

    detail::ModelContents sample(const std::string& stem, const std::string& extension) const {
        return read_path(*sample_models() / (stem + '_' + extension) / (stem + '.' + extension));
    }
};

TEST_F(ExportedModel, SuzanneIsTheSameFromFbxAndObj) {
    const auto fbx = sample("blender_282_suzanne_7400_binary", "fbx");
    const auto obj = sample("blender_282_suzanne", "obj");
    const Primitive& one = fbx.meshes.at(0).primitives.at(0);
    const Primitive& other = obj.meshes.at(0).primitives.at(0);
    EXPECT_EQ(one.indices.size(), 968 * 3);
    EXPECT_EQ(other.indices.size(), 968 * 3);
    EXPECT_NEAR(obj.meshes[0].bounds.max.x, 1.367, 1e-3);
    const Affine world = world_matrices(fbx).at(0);
    for (std::size_t vertex = 0; vertex < one.positions.size(); ++vertex) {
        const glm::vec3 position = world.transform_point(one.positions[vertex]);
        const glm::vec3 normal = glm::normalize(world.transform_vector(one.normals[vertex]));
        bool found = false;
        for (std::size_t twin = 0; twin < other.positions.size() && !found; ++twin) {
            found = glm::distance(position, other.positions[twin]) < 1e-4F &&
                    glm::distance(normal, other.normals[twin]) < 1e-2F &&
                    glm::distance(one.texcoords.at(0)[vertex], other.texcoords.at(0)[twin]) < 1e-4F;
        }
        ASSERT_TRUE(found) << vertex;
    }
}

TEST_F(ExportedModel, TheSausageInItsBindPoseIsWhereItsMeshIs) {
    const auto model = sample("blender_279_sausage_7400_binary", "fbx");
    EXPECT_THAT(model.warnings, IsEmpty());
    const auto body = std::ranges::find_if(model.nodes, [](const ModelNode& node) { return bool(node.skin); });
    ASSERT_NE(body, model.nodes.end());
    // Its nodes were saved bent. The first clip holds the pose in which it was bound: upright, with joints 1.9 m apart.
    ASSERT_EQ(model.clips.at(0).name, "Skeleton|Base");
    EXPECT_NEAR(model.clips.at(1).duration, 19 / 24.0, 1e-6);
    const std::vector<Affine> worlds = world_matrices(model, model.clips[0]);
    const Skin& skin = model.skins.at(0);
    ASSERT_EQ(skin.joints.size(), 3);
    for (std::size_t joint = 0; joint < 3; ++joint) {
        EXPECT_THAT(worlds[skin.joints[joint]].position(), near(0, 1.9F * static_cast<float>(joint), 0));
        expect_near(worlds[skin.joints[joint]] * skin.inverse_bind_matrices[joint],
                    worlds[body - model.nodes.begin()].matrix(), 1e-3F);
    }
    EXPECT_TRUE(std::ranges::any_of(model.clips, [&](const Clip& clip) {
        const std::uint32_t tip = skin.joints.back();
        return glm::distance(world_matrices(model, clip, clip.duration / 2)[tip].position(), worlds[tip].position()) >
               0.1F;
    }));
}

TEST_F(ExportedModel, MayasPivotsAreAsItsTextSays) {
    const auto model = sample("maya_child_pivots_7700_ascii", "fbx");
    ASSERT_EQ(model.nodes.size(), 3);
    const glm::vec3 up(0, 0.04F, 0);
    const glm::mat4 local =
        moved(up) * moved(-up) * turned(45, {1, 0, 0}) * moved(up) * moved(up) * scaled(glm::vec3(1.5F)) * moved(-up);
    EXPECT_EQ(model.nodes[2].name, "pCube3");
    expect_near(world_matrices(model)[2], local * local * local);
    EXPECT_THAT(model.meshes.at(0).bounds.max, near(0.005, 0.005, 0.005));
    EXPECT_EQ(model.clips.at(0).tracks.size(), 3);
    EXPECT_FLOAT_EQ(model.clips[0].duration, 0.5F);
}

TEST_F(ExportedModel, TheBallAndTheCubeKeepTheirColours) {
    const auto ball = sample("blender_279_ball_0_obj", "obj");
    EXPECT_EQ(ball.materials.at(0).name, "Red");
    EXPECT_THAT(ball.materials.at(1).base_color, near(0.8, 0.8, 0.8, 1));
    EXPECT_EQ(sample("cube_with_vertexcolors", "obj").meshes.at(0).primitives.at(0).colors.at(0).size(), 24);
}

} // namespace
} // namespace orrery::testing
