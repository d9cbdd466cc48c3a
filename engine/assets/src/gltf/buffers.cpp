#include "gltf/buffers.h"

#include "failure.h"
#include "gltf/uri.h"

namespace orrery::reading::gltf {
namespace {

constexpr std::size_t widest_stride = 252;

struct Buffer {
    std::optional<std::string_view> bytes;
    std::uint64_t length = 0;
};

Buffer read_buffer(Context& context, Json json, std::optional<std::string_view> binary) {
    Buffer buffer{binary, json["byteLength"].integer()};
    std::string source = "the GLB's BIN chunk";
    if (const Json uri = json["uri"]; uri && !(binary && uri.text().empty())) {
        const Result<std::string_view> resource = context.fetch(uri);
        if (!resource) uri.fail(resource.error().message);
        buffer.bytes = *resource;
        source = is_data_uri(uri.text()) ? "the data URI" : quote(uri.text());
    }
    if (buffer.bytes && buffer.length > buffer.bytes->size()) {
        json["byteLength"].fail("is " + std::to_string(buffer.length) + ", but " + source + " has only " +
                                std::to_string(buffer.bytes->size()) + " bytes");
    }
    return buffer;
}

BufferView read_view(Json json, const std::vector<Buffer>& buffers) {
    const std::uint32_t index = json["buffer"].index(buffers.size(), "buffers");
    const Buffer& buffer = buffers[index];
    const std::uint64_t offset = json["byteOffset"].integer_or(0);
    const std::uint64_t length = json["byteLength"].integer();
    if (offset + length > buffer.length) {
        json.fail("ends at byte " + std::to_string(offset + length) + ", past the end of buffers[" +
                  std::to_string(index) + "], which has " + std::to_string(buffer.length));
    }

    BufferView view{.stride = json["byteStride"].integer_or(0)};
    if (view.stride > widest_stride) json["byteStride"].fail("must be at most " + std::to_string(widest_stride));
    if (buffer.bytes) view.bytes = buffer.bytes->substr(offset, length);
    return view;
}

} // namespace

std::vector<BufferView> read_buffer_views(Context& context, Json root, std::optional<std::string_view> binary) {
    // Only the first buffer can be the BIN chunk.
    const std::vector<Buffer> buffers = context.read_list(
        root["buffers"], [&](Json json) { return read_buffer(context, json, std::exchange(binary, std::nullopt)); });
    return context.read_list(root["bufferViews"], [&](Json json) { return read_view(json, buffers); });
}

const BufferView& find_view(const std::vector<BufferView>& views, Json reference) {
    const BufferView& view = views[reference.index(views.size(), "bufferViews")];
    if (!view.bytes) reference.fail("lies in a buffer that has no uri and no BIN chunk of a GLB behind it");
    return view;
}

} // namespace orrery::reading::gltf
