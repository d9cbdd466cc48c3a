#include "device_state.h"

#include <algorithm>

namespace orrery::rhi {

using namespace detail;

namespace {

constexpr std::uint32_t most_groups = 65'535;

/// A range to bind, which cannot be empty.
std::optional<Bytes> resolve_binding(Recording& list, BufferRange range, std::uint64_t alignment) {
    const auto bytes = list.resolve(range);
    if (!bytes) return {};
    if (bytes->size == 0) {
        list.refuse("the range of {} is empty", bytes->buffer->label);
    } else if (bytes->offset % alignment != 0) {
        list.refuse("offset {} in {} is not a multiple of {}", bytes->offset, bytes->buffer->label, alignment);
    } else {
        return bytes;
    }
    return {};
}

bool check_index(Recording& list, std::uint32_t index, std::uint32_t limit) {
    return index < limit || list.refuse("slot {} is out of range; there are {}", index, limit);
}

/// Leaves `level` empty if `wanted` is.
bool resolve_target(Recording& list, TextureLevel wanted, bool depth, Level& level, Size& size) {
    if (!wanted.texture) return true;
    const auto found = list.resolve(wanted);
    if (!found) return false;
    level = *found;
    TextureObject& texture = *level.texture;
    if (!texture.desc.target) return list.refuse("{} was not made as a target", texture.label);
    if (is_depth(texture.desc.format) != depth) {
        return list.refuse("{} does not hold {}", texture.label, depth ? "depth" : "colour");
    }
    if (size != Size{} && size != level.size()) return list.refuse("{} differs in size from the rest", texture.label);
    size = level.size();
    list.access(texture, true);
    return true;
}

bool check_samples(Recording& list, const BeginPass& pass) {
    const TextureObject* color = pass.color.texture;
    const TextureObject* depth = pass.depth.texture;
    if (!color && !depth) return list.refuse("it has neither a colour nor a depth target");
    if (color && depth && color->desc.samples != depth->desc.samples) {
        return list.refuse("{} and {} differ in samples", color->label, depth->label);
    }
    const TextureObject* resolve = pass.resolve.texture;
    if (resolve && (!color || color->desc.samples == 1 || resolve->desc.samples != 1 ||
                    resolve->desc.format != color->desc.format)) {
        return list.refuse("to resolve into {}, it needs one sample, and a multisampled colour target of its format",
                           resolve->label);
    }
    return true;
}

} // namespace

CommandList::CommandList(CommandList&& other) noexcept
    : device_(other.device_), handle_(std::exchange(other.handle_, {})) {}

CommandList& CommandList::operator=(CommandList&& other) noexcept {
    CommandList taken(std::move(other));
    std::swap(device_, taken.device_);
    std::swap(handle_, taken.handle_);
    return *this;
}

CommandList::~CommandList() {
    if (handle_) device_->recycle(device_->close(handle_));
}

Recording& CommandList::recording() const {
    ORRERY_CHECK(handle_, "this command list was submitted or moved from; begin another");
    return **device_->open.find(handle_);
}

void CommandList::upload(BufferRange to, std::span<const std::byte> bytes) {
    Recording& list = recording();
    if (!list.start("upload", Queue::Transfer, false)) return;
    const auto target = list.resolve(to);
    if (!target) return;
    if (const auto staged = list.stage(bytes)) list.copy(*staged, *target);
}

void CommandList::upload(TextureLevel to, std::span<const std::byte> texels) {
    Recording& list = recording();
    if (!list.start("upload", Queue::Transfer, false)) return;
    const auto level = list.resolve(to);
    if (!level) return;
    if (const std::uint64_t needed = level_bytes(level->texture->desc, to.mip); texels.size() != needed) {
        list.refuse("level {} of {} takes {} bytes, not {}", to.mip, level->texture->label, needed, texels.size());
    } else if (const auto staged = list.stage(texels)) {
        list.copy(*staged, *level, true);
    }
}

void CommandList::copy(BufferRange from, BufferRange to) {
    Recording& list = recording();
    if (!list.start("copy", Queue::Transfer, false)) return;
    const auto source = list.resolve(from);
    const auto target = list.resolve(to);
    if (source && target) list.copy(*source, *target);
}

void CommandList::copy(BufferRange from, TextureLevel to) {
    Recording& list = recording();
    if (!list.start("copy", Queue::Transfer, false)) return;
    const auto bytes = list.resolve(from);
    const auto level = list.resolve(to);
    if (bytes && level) list.copy(*bytes, *level, true);
}

void CommandList::copy(TextureLevel from, BufferRange to) {
    Recording& list = recording();
    if (!list.start("copy", Queue::Transfer, false)) return;
    const auto level = list.resolve(from);
    const auto bytes = list.resolve(to);
    if (bytes && level) list.copy(*bytes, *level, false);
}

void CommandList::generate_mips(Texture texture) {
    Recording& list = recording();
    if (!list.start("generate_mips", Queue::Graphics, false)) return;
    TextureObject* object = list.hold(device_->textures, texture, "texture");
    if (!object || object->desc.mips == 1) return;
    if (!object->can_make_mips) {
        list.refuse("the format of {} cannot be filtered", object->label);
        return;
    }
    list.access(*object, true);
    list.add(MakeMips{object});
}

void CommandList::dispatch(std::uint32_t groups_x, std::uint32_t groups_y, std::uint32_t groups_z) {
    Recording& list = recording();
    if (!list.start("dispatch", Queue::Compute, false) || !list.check_slots(true)) return;
    if (const std::uint32_t most = std::max({groups_x, groups_y, groups_z}); most > most_groups) {
        list.refuse("{} groups are out of range; an axis has at most {}", most, most_groups);
        return;
    }
    list.add(Dispatch{{groups_x, groups_y, groups_z}});
}

void CommandList::set_pipeline(Pipeline pipeline) {
    Recording& list = recording();
    if (!list.start("set_pipeline")) return;
    PipelineObject* object = list.hold(device_->pipelines, pipeline, "pipeline");
    if (object && object != list.bound.pipeline) list.add(SetPipeline{object});
}

void CommandList::bind(std::uint32_t slot, BufferRange range) {
    Recording& list = recording();
    if (!list.start("bind") || !check_index(list, slot, max_slots)) return;
    if (const auto bytes = resolve_binding(list, range, bind_alignment)) list.add(Bind{slot, *bytes});
}

void CommandList::bind(std::uint32_t slot, Texture texture, Sampler sampler) {
    Recording& list = recording();
    if (!list.start("bind") || !check_index(list, slot, max_slots)) return;
    const Bind bind{.slot = slot,
                    .texture = list.hold(device_->textures, texture, "texture"),
                    .sampler = list.hold(device_->samplers, sampler, "sampler")};
    if (!bind.texture || !bind.sampler) return;
    if (bind.texture->desc.samples > 1 || bind.texture->of_window) {
        list.refuse("{} cannot be sampled: it is multisampled or the window's", bind.texture->label);
        return;
    }
    list.add(bind);
}

void CommandList::set_vertices(std::uint32_t index, BufferRange range) {
    Recording& list = recording();
    if (!list.start("set_vertices") || !check_index(list, index, max_vertex_buffers)) return;
    if (const auto bytes = resolve_binding(list, range, 4)) list.add(SetVertices{index, *bytes});
}

void CommandList::set_indices(BufferRange range, IndexType type) {
    Recording& list = recording();
    if (!list.start("set_indices")) return;
    const auto bytes = resolve_binding(list, range, type == IndexType::Uint16 ? 2 : 4);
    if (bytes) list.add(SetIndices{*bytes, type});
}

void CommandList::push_bytes(std::span<const std::byte> bytes) {
    Recording& list = recording();
    if (!list.start("push")) return;
    if (bytes.size() > max_push_bytes) {
        list.refuse("{} bytes are out of range; there is room for {}", bytes.size(), max_push_bytes);
        return;
    }
    Push push;
    std::ranges::copy(bytes, push.bytes.begin());
    list.add(push);
}

void CommandList::begin_pass(const PassDesc& pass) {
    Recording& list = recording();
    BeginPass begin{pass};
    if (list.start("begin_pass", Queue::Graphics, false) &&
        resolve_target(list, pass.color, false, begin.color, begin.size) &&
        resolve_target(list, pass.resolve, false, begin.resolve, begin.size) &&
        resolve_target(list, pass.depth, true, begin.depth, begin.size) && check_samples(list, begin)) {
        list.add(begin);
    }
}

void CommandList::set_viewport(Rect rect) {
    Recording& list = recording();
    if (!list.start("set_viewport", Queue::Graphics, true)) return;
    const std::int64_t most = device_->backend->info.max_texture_size;
    const auto fits = [&](std::int64_t start, std::int64_t length) {
        return length > 0 && length <= most && start >= -most && start + length < 2 * most;
    };
    if (fits(rect.x, rect.width) && fits(rect.y, rect.height)) {
        list.add(SetViewport{rect});
    } else {
        list.refuse("{}x{} at {}, {} is empty or out of range", rect.width, rect.height, rect.x, rect.y);
    }
}

void CommandList::set_scissor(Rect rect) {
    Recording& list = recording();
    if (!list.start("set_scissor", Queue::Graphics, true)) return;
    const auto clip = [](std::int32_t& start, std::uint32_t& length, std::int64_t limit) {
        const std::int64_t end = std::clamp<std::int64_t>(std::int64_t{start} + length, 0, limit);
        start = static_cast<std::int32_t>(std::clamp<std::int64_t>(start, 0, limit));
        length = static_cast<std::uint32_t>(end - start);
    };
    clip(rect.x, rect.width, list.bound.pass->size.width);
    clip(rect.y, rect.height, list.bound.pass->size.height);
    list.add(SetScissor{rect});
}

void CommandList::draw(const Draw& draw) {
    Recording& list = recording();
    if (list.start("draw", Queue::Graphics, true) && list.check_draw(draw, false)) list.add(DrawCall{draw, false});
}

void CommandList::draw_indexed(const Draw& draw) {
    Recording& list = recording();
    if (list.start("draw_indexed", Queue::Graphics, true) && list.check_draw(draw, true)) {
        list.add(DrawCall{draw, true});
    }
}

void CommandList::end_pass() {
    Recording& list = recording();
    if (list.start("end_pass", Queue::Graphics, true)) list.add(EndPass{});
}

} // namespace orrery::rhi
