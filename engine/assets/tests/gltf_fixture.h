#pragma once

#include <orrery/assets/assets.h>
#include <orrery/testing/files.h>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace orrery::testing {

template <class Number>
std::string bytes_of(const std::vector<Number>& numbers) {
    if (numbers.empty()) return {};
    return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

template <class Range>
auto to_vector(const Range& range) {
    return std::vector(range.begin(), range.end());
}

/// `count` copies of `item`, with commas between them.
inline std::string repeated(const std::string& item, std::size_t count) {
    std::string list = item;
    for (std::size_t copy = 1; copy < count; ++copy) list.append(",").append(item);
    return list;
}

inline std::string glb_chunk(const std::string& type, std::string data, char padding) {
    data.append((4 - data.size() % 4) % 4, padding);
    return bytes_of<std::uint32_t>({static_cast<std::uint32_t>(data.size())}) + type + data;
}

inline std::string glb_of(const std::string& chunks) {
    return "glTF" + bytes_of<std::uint32_t>({2, static_cast<std::uint32_t>(12 + chunks.size())}) + chunks;
}

/// Writes glTF from data and pieces of JSON. Views and accessors are numbered in the order of the calls.
class GltfWriter {
public:
    static std::string binary_type() { return {"BIN\0", 4}; }

    /// Adds a buffer view and returns its index as text. `members` are added to its JSON.
    std::string view(const std::string& bytes, const std::string& members = "") {
        views_.push_back(R"({"buffer":0,"byteOffset":)" + std::to_string(binary.size()) + R"(,"byteLength":)" +
                         std::to_string(bytes.size()) + after_comma(members) + "}");
        binary += bytes;
        return std::to_string(views_.size() - 1);
    }

    void accessor(const std::string& members) { accessors_.push_back("{" + members + "}"); }

    /// Adds a view and an accessor over all of it.
    template <class Number = float>
    void data(const std::string& type, const std::vector<std::type_identity_t<Number>>& numbers,
              const std::string& members = "") {
        const std::size_t width = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : type[3] - '0';
        const int code = std::is_same_v<Number, float> ? 5126
                         : sizeof(Number) == 4         ? 5125
                                                       : 5118 + 2 * int{sizeof(Number)} + std::is_unsigned_v<Number>;
        accessor(R"("bufferView":)" + view(bytes_of(numbers)) + R"(,"type":")" + type + R"(","componentType":)" +
                 std::to_string(code) + R"(,"count":)" + std::to_string(numbers.size() / width) + after_comma(members));
    }

    void triangle() { data("VEC3", {0, 0, 0, 1, 0, 0, 0, 2, -3}); }

    /// The document, with `members` at its top level. Without `uri`, the buffer is a GLB's.
    std::string json(const std::string& members, const std::string& uri = "") const {
        std::string text = R"({"asset":{"version":"2.0"})";
        if (!views_.empty()) {
            text += R"(,"buffers":[{"byteLength":)" + std::to_string(binary.size()) +
                    (uri.empty() ? "" : R"(,"uri":")" + uri + '"') + "}]";
        }
        return text + list("bufferViews", views_) + list("accessors", accessors_) + after_comma(members) + "}";
    }

    std::string glb(const std::string& members) const {
        return glb_of(glb_chunk("JSON", json(members), ' ') + glb_chunk(binary_type(), binary, '\0'));
    }

    std::string binary;

private:
    static std::string after_comma(const std::string& members) { return members.empty() ? "" : "," + members; }

    static std::string list(const std::string& name, const std::vector<std::string>& items) {
        std::string text;
        for (const std::string& item : items) text.append(text.empty() ? "" : ",").append(item);
        return text.empty() ? text : ",\"" + name + "\":[" + text + "]";
    }

    std::vector<std::string> views_;
    std::vector<std::string> accessors_;
};

/// A mesh whose positions are accessor 0.
inline constexpr const char* plain_mesh = R"("meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}])";

/// A store on an empty folder, and a file to fill.
class GltfTest : public ::testing::Test {
protected:
    /// Loads these bytes from a new file. A failure ends the test with its message.
    const Model& load_bytes(const std::string& bytes) {
        const Result<Handle<Model>> model = assets.load_model(write(bytes), limits);
        if (!model) throw std::runtime_error(model.error().message);
        return *assets.get(*model);
    }

    /// Why these bytes are refused, after checking that the message names the file and that the store is unchanged.
    std::string refusal_of_bytes(const std::string& bytes) {
        const std::size_t size = assets.size();
        const std::string name = write(bytes);
        const Result<Handle<Model>> model = assets.load_model(name, limits);
        if (model) return "(it loaded)";
        EXPECT_THAT(model.error().message, ::testing::HasSubstr(name + ": "));
        EXPECT_EQ(assets.size(), size);
        return model.error().message;
    }

    const Model& load(const std::string& members) { return load_bytes(file.glb(members)); }
    std::string refusal(const std::string& members) { return refusal_of_bytes(file.glb(members)); }

    const Mesh& mesh_of(const Model& model) const { return *assets.get(model.meshes.at(0)); }
    const Primitive& primitive_of(const Model& model) const { return mesh_of(model).primitives.at(0); }

    TemporaryFolder folder;
    Assets assets{folder.path()};
    ModelLimits limits;
    GltfWriter file;

private:
    std::string write(const std::string& bytes) {
        return folder.write("model" + std::to_string(written_++), bytes).filename();
    }

    int written_ = 0;
};

} // namespace orrery::testing
