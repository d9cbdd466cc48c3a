#include "device_state.h"

#include <algorithm>
#include <cstring>

namespace orrery::rhi::detail {
namespace {

constexpr std::uint64_t least_staging = std::uint64_t{64} << 10;
constexpr std::uint64_t most_staging_kept = std::uint64_t{16} << 20;
constexpr std::uint64_t staging_alignment = 16; // The largest texel.

Format format_of(const Level& level) {
    return level.texture ? level.texture->desc.format : Format::None;
}

} // namespace

void Recording::clear() {
    commands.clear();
    uses.clear();
    waits = {};
    presents = false;
    bound = {};
    failure.clear();
    misused = false;
    started_ = 0;
    staged_ = 0;
    if (staging_ && staging_->size > most_staging_kept) staging_.reset();
}

bool Recording::start(const char* command) {
    command_ = command;
    ++started_;
    return failure.empty();
}

bool Recording::start(const char* command, Queue weakest, bool in_pass) {
    if (!start(command)) return false;
    if (token.queue > weakest) return refuse("it needs a {} list", name_of(weakest));
    if (in_pass && !bound.pass) return refuse("no pass is open");
    if (!in_pass && bound.pass) return refuse("a pass is still open");
    return true;
}

bool Recording::refuse_with(std::string_view cause, std::format_args args) {
    if (!failure.empty()) return false;
    failure = std::format("command {} ({}): {}", started_, command_, std::vformat(cause, args));
    misused = true;
    return false;
}

void Recording::hold(const std::shared_ptr<Object>& object) {
    if (object->listed_in == serial) return;
    object->listed_in = serial;
    object->listed_at = uses.size();
    uses.push_back({object});
}

void Recording::access(Object& object, bool write) {
    if (object.listed_in != serial) { // Another open list has named it since.
        const auto use = std::ranges::find(uses, &object, [](const Use& each) { return each.object.get(); });
        object.listed_in = serial;
        object.listed_at = use - uses.begin();
    }
    uses[object.listed_at].accessed = true;
    uses[object.listed_at].written |= write;
}

std::optional<Bytes> Recording::resolve(BufferRange range) {
    BufferObject* buffer = hold(device_.buffers, range.buffer, "buffer");
    if (!buffer) return {};
    const std::uint64_t room = buffer->size - std::min(range.offset, buffer->size);
    const std::uint64_t size = range.size == BufferRange::rest ? room : range.size;
    if (range.offset <= buffer->size && size <= room) return Bytes{buffer, range.offset, size};
    refuse("{} bytes at {} are out of range of {}, which has {}", size, range.offset, buffer->label, buffer->size);
    return {};
}

std::optional<Level> Recording::resolve(TextureLevel level) {
    TextureObject* texture = hold(device_.textures, level.texture, "texture");
    if (!texture) return {};
    const TextureDesc& desc = texture->desc;
    if (level.mip < desc.mips && level.layer < desc.layers) return Level{texture, level.mip, level.layer};
    refuse("level {} of layer {} is out of range of {}, which has {} levels and {} layers", level.mip, level.layer,
           texture->label, desc.mips, desc.layers);
    return {};
}

std::optional<Bytes> Recording::stage(std::span<const std::byte> bytes) {
    if (!staging_ || staged_ + bytes.size() > staging_->size) {
        // Doubling brings a list that is recorded every frame to one buffer that holds all its uploads.
        const std::uint64_t doubled = staging_ ? std::min(2 * staging_->size, most_staging_kept) : least_staging;
        const std::uint64_t size = std::max<std::uint64_t>(bytes.size(), doubled);
        auto made = device_.backend->create(BufferDesc{size, Memory::Upload, "staging"});
        if (!made) {
            refuse("cannot stage {} bytes: {}", bytes.size(), made.error().message);
            misused = false;
            return {};
        }
        staging_ = *std::move(made);
        staging_->size = size;
        staging_->label = "the upload";
        staged_ = 0;
    }
    hold(staging_);
    const Bytes staged{staging_.get(), staged_, bytes.size()};
    if (!bytes.empty()) std::memcpy(staging_->mapped + staged_, bytes.data(), bytes.size());
    staged_ += (bytes.size() + staging_alignment - 1) / staging_alignment * staging_alignment;
    return staged;
}

bool Recording::copy(Bytes from, Bytes to) {
    if (from.size > to.size) {
        return refuse("{} bytes are out of range of the {} given of {}", from.size, to.size, to.buffer->label);
    }
    if (from.size == 0) return true;
    if (from.buffer == to.buffer && from.offset < to.offset + from.size && to.offset < from.offset + from.size) {
        return refuse("the two ranges of {} overlap", to.buffer->label);
    }
    access(*from.buffer, false);
    access(*to.buffer, true);
    add(CopyBytes{from, to});
    return true;
}

bool Recording::copy(Bytes bytes, Level level, bool to_texture) {
    TextureObject& texture = *level.texture;
    const std::uint64_t needed = level_bytes(texture.desc, level.mip);
    const std::uint32_t alignment = std::max(bytes_per_texel(texture.desc.format), 4u);
    if (texture.desc.samples > 1) return refuse("{} is multisampled; resolve it first", texture.label);
    if (to_texture ? texture.of_window : !texture.readable) return refuse("{} is only for passes", texture.label);
    if (is_depth(texture.desc.format) && token.queue != Queue::Graphics) {
        return refuse("{} holds depth, which only a graphics list can copy", texture.label);
    }
    if (bytes.size < needed) {
        return refuse("level {} of {} takes {} bytes, which is out of range of the {} given", level.mip, texture.label,
                      needed, bytes.size);
    }
    if (bytes.offset % alignment != 0) return refuse("offset {} is not a multiple of {}", bytes.offset, alignment);
    access(*bytes.buffer, !to_texture);
    access(texture, true); // Reading it changes its layout for a while, which no other queue may see.
    add(CopyTexels{{bytes.buffer, bytes.offset, needed}, level, to_texture});
    return true;
}

bool Recording::check_slot(const Slot& slot) {
    const Bind& bind = bound.slots[slot.index];
    if (slot.is_texture() ? !bind.texture : !bind.bytes.buffer) {
        return refuse("{} needs a {} in slot {}", bound.pipeline->label, slot.is_texture() ? "texture" : "buffer",
                      slot.index);
    }
    if (slot.is_texture()) {
        const auto& pass = bound.pass;
        if (pass && (bind.texture == pass->color.texture || bind.texture == pass->resolve.texture ||
                     bind.texture == pass->depth.texture)) {
            return refuse("{} in slot {} is a target of this pass", bind.texture->label, slot.index);
        }
        access(*bind.texture, false);
        return true;
    }
    const std::uint64_t most = device_.backend->info.max_storage_bytes;
    if (slot.kind == SlotKind::Storage && bind.bytes.size > most) {
        return refuse("slot {} has {} bytes of {}, and this device binds at most {}", slot.index, bind.bytes.size,
                      bind.bytes.buffer->label, most);
    }
    access(*bind.bytes.buffer, slot.written);
    return true;
}

bool Recording::check_slots(bool compute) {
    if (!bound.pipeline) return refuse("no pipeline is set");
    const PipelineNeeds& needs = bound.pipeline->needs;
    if (needs.compute != compute) {
        return refuse("{} is not for {}", bound.pipeline->label, compute ? "compute" : "graphics");
    }
    if (needs.unknown_slots) {
        for (const Bind& bind : bound.slots) {
            if (bind.texture) access(*bind.texture, false);
            if (bind.bytes.buffer) access(*bind.bytes.buffer, false);
        }
    }
    return std::ranges::all_of(needs.slots, [&](const Slot& slot) { return check_slot(slot); });
}

bool Recording::check_draw(const Draw& draw, bool indexed) {
    if (!check_slots(false)) return false;
    const PipelineObject& pipeline = *bound.pipeline;
    const BeginPass& pass = *bound.pass;
    if (pipeline.needs.color_format != format_of(pass.color) || pipeline.needs.depth_format != format_of(pass.depth) ||
        pipeline.needs.samples != (pass.color.texture ? pass.color : pass.depth).texture->desc.samples) {
        return refuse("{} was made for other formats or samples than this pass has", pipeline.label);
    }
    const std::uint64_t end = std::uint64_t{draw.first} + draw.count;
    if (indexed) {
        const Bytes& bytes = bound.indices.bytes;
        if (!bytes.buffer) return refuse("no indices are set");
        const std::uint64_t there = bytes.size / (bound.indices.type == IndexType::Uint16 ? 2 : 4);
        if (end > there) return refuse("{} indices are out of range of the {} in {}", end, there, bytes.buffer->label);
        access(*bytes.buffer, false);
    }
    for (std::size_t index = 0; index < pipeline.needs.vertices.size(); ++index) {
        const auto& [layout, extent] = pipeline.needs.vertices[index];
        const Bytes& bytes = bound.vertices[index];
        if (extent == 0) continue;
        if (!bytes.buffer) return refuse("{} needs vertex buffer {}", pipeline.label, index);
        // Which vertices an index names is known only to the device, which bounds such reads itself.
        const std::uint64_t instances = std::uint64_t{draw.first_instance} + draw.instances;
        const std::uint64_t elements = layout.per_instance ? instances : indexed ? 0 : end;
        if (elements > 0 && (elements - 1) * layout.stride + extent > bytes.size) {
            return refuse("{} elements are out of range of the {} bytes given of {}", elements, bytes.size,
                          bytes.buffer->label);
        }
        access(*bytes.buffer, false);
    }
    return true;
}

} // namespace orrery::rhi::detail
