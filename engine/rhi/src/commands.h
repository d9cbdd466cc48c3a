#pragma once

#include "objects.h"

#include <variant>

/// Commands that passed every check, with their handles resolved. Their list keeps the objects alive.
namespace orrery::rhi::detail {

struct Bytes {
    BufferObject* buffer = nullptr;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

struct Level {
    TextureObject* texture = nullptr;
    std::uint32_t mip = 0;
    std::uint32_t layer = 0;

    Size size() const { return mip_size(texture->desc.size, mip); }
};

struct CopyBytes {
    Bytes from;
    Bytes to;
};
struct CopyTexels {
    Bytes bytes;
    Level level;
    bool to_texture = false;
};
struct MakeMips {
    TextureObject* texture = nullptr;
};
struct BeginPass {
    PassDesc desc;
    Level color;
    Level resolve;
    Level depth;
    Size size;
};
struct EndPass {};
struct SetViewport {
    Rect rect;
};
struct SetScissor {
    Rect rect;
};
struct SetPipeline {
    PipelineObject* pipeline = nullptr;
};
struct Bind {
    std::uint32_t slot = 0;
    Bytes bytes;
    TextureObject* texture = nullptr;
    SamplerObject* sampler = nullptr;
};
struct SetVertices {
    std::uint32_t index = 0;
    Bytes bytes;
};
struct SetIndices {
    Bytes bytes;
    IndexType type = IndexType::Uint32;
};
struct Push {
    std::array<std::byte, max_push_bytes> bytes{};
};
struct DrawCall {
    Draw draw;
    bool indexed = false;
};
struct Dispatch {
    std::array<std::uint32_t, 3> groups{};
};

using Command = std::variant<CopyBytes, CopyTexels, MakeMips, BeginPass, EndPass, SetViewport, SetScissor, SetPipeline,
                             Bind, SetVertices, SetIndices, Push, DrawCall, Dispatch>;

/// What the commands so far have set.
struct Bound {
    void apply(const SetPipeline& command) { pipeline = command.pipeline; }
    void apply(const Bind& command) { slots[command.slot] = command; }
    void apply(const SetVertices& command) { vertices[command.index] = command.bytes; }
    void apply(const SetIndices& command) { indices = command; }
    void apply(const Push& command) { push = command; }
    void apply(const BeginPass& command) { pass = command; }
    void apply(const EndPass&) { pass.reset(); }
    void apply(const auto&) {}

    PipelineObject* pipeline = nullptr;
    std::array<Bind, max_slots> slots;
    std::array<Bytes, max_vertex_buffers> vertices;
    SetIndices indices;
    Push push;
    std::optional<BeginPass> pass;
};

struct Use {
    std::shared_ptr<Object> object;
    bool accessed = false; ///< Not so for samplers, pipelines, and what is bound but never needed.
    bool written = false;
};

/// A list as a back end sees it. It stays as it is until the back end has reported its completion.
struct Submission {
    Token token;
    Clock waits{};
    std::vector<Command> commands;
    std::vector<Use> uses;
    bool presents = false; ///< Whether the acquired picture is shown afterwards.
};

} // namespace orrery::rhi::detail
