#include "resources.h"

#include <algorithm>
#include <format>

namespace orrery::rendering {
namespace {

rhi::Filter filter_of(TextureSampler::Filter filter) {
    return filter == TextureSampler::Filter::Nearest ? rhi::Filter::Nearest : rhi::Filter::Linear;
}

rhi::Wrap wrap_of(TextureSampler::Wrap wrap) {
    if (wrap == TextureSampler::Wrap::Repeat) return rhi::Wrap::Repeat;
    return wrap == TextureSampler::Wrap::MirroredRepeat ? rhi::Wrap::Mirror : rhi::Wrap::Clamp;
}

// The nearest pixels, for a picture that is larger than the device allows.
std::vector<glm::u8vec4> shrink(const Image& image, rhi::Size size) {
    std::vector<glm::u8vec4> pixels;
    pixels.reserve(std::size_t{size.width} * size.height);
    for (std::size_t y = 0; y < size.height; ++y) {
        for (std::size_t x = 0; x < size.width; ++x) {
            pixels.push_back(image.pixels[y * image.height / size.height * image.width + x * image.width / size.width]);
        }
    }
    return pixels;
}

Error failure(std::string_view kind, const std::string& name, const Error& cause) {
    return {std::format("cannot upload the {} '{}': {}", kind, name, cause.message)};
}

} // namespace

Resources::~Resources() {
    for (auto& [handle, mesh] : meshes_) release(mesh);
    for (auto& [handle, image] : images_) release(image);
    for (Resident& resident : marked_) release(resident);
    for (const auto& [description, sampler] : samplers_) device_.destroy(sampler);
}

// The pin keeps the old version's address taken, so comparing addresses cannot mistake a reload for it.
template <class Map>
void Resources::mark(const Snapshot& snapshot, Map& residents) {
    for (auto entry = residents.begin(); entry != residents.end();) {
        if (snapshot.asset(entry->first) == entry->second.pin.get()) {
            ++entry;
        } else {
            marked_.push_back(static_cast<Resident&&>(entry->second));
            entry = residents.erase(entry);
        }
    }
}

void Resources::reclaim(const Snapshot& snapshot) {
    mark(snapshot, meshes_);
    mark(snapshot, images_);
    confirmed_ += std::erase_if(marked_, [&](Resident& resident) {
        if (!device_.completed(resident.last_use)) return false;
        release(resident);
        return true;
    });
    device_.collect();
}

ResidentMesh* Resources::find(const Snapshot& snapshot, Handle<Mesh> handle) {
    if (const auto found = meshes_.find(handle); found != meshes_.end()) return &found->second;
    const std::shared_ptr<const Mesh> version = snapshot.pin(handle);
    return version ? &meshes_.try_emplace(handle, version).first->second : nullptr;
}

Result<> Resources::fetch(ResidentMesh& mesh) {
    use(mesh);
    if (mesh.buffer) return {};
    Result<PackedMesh> packed = pack(mesh.mesh);
    if (!packed) return failure("mesh", mesh.mesh.name, packed.error());
    // A mesh with nothing to draw has a buffer too, so that it is not packed again on every frame.
    if (packed->bytes.empty()) packed->bytes.resize(4);
    const Result<rhi::Buffer> buffer = device_.create_buffer({.size = packed->bytes.size(), .name = mesh.mesh.name});
    if (!buffer) return failure("mesh", mesh.mesh.name, buffer.error());
    mesh.buffer = *buffer;
    mesh.primitives = std::move(packed->primitives);
    uploads(mesh).upload(mesh.buffer, packed->bytes);
    return {};
}

Result<rhi::Texture> Resources::fetch(const Snapshot& snapshot, Handle<Image> handle, bool srgb) {
    const Image* const image = snapshot.asset(handle);
    if (!image || image->pixels.empty() || image->pixels.size() != std::size_t{image->width} * image->height) {
        return rhi::Texture{};
    }
    Resident& resident = images_[handle];
    if (!resident.pin) resident.pin = snapshot.pin(handle);
    use(resident);
    rhi::Texture& texture = resident.textures[srgb ? 1 : 0];
    if (texture) return texture;

    const std::uint32_t limit = device_.info().max_texture_size;
    const rhi::Size size{std::min(image->width, limit), std::min(image->height, limit)};
    const Result<rhi::Texture> made =
        device_.create_texture({.size = size,
                                .format = srgb ? rhi::Format::Rgba8Srgb : rhi::Format::Rgba8,
                                .mips = rhi::full_mip_count(size),
                                .name = image->name});
    if (!made) return failure("image", image->name, made.error());
    texture = *made;
    const SharedArray<glm::u8vec4> pixels =
        size == rhi::Size{image->width, image->height} ? image->pixels : shrink(*image, size);
    uploads(resident).upload(texture, std::as_bytes(std::span(pixels.data(), pixels.size())));
    if (pixels.size() > 1) without_mips_.push_back(texture);
    return texture;
}

Result<rhi::Sampler> Resources::fetch(const TextureSampler& sampler) {
    for (const auto& [description, made] : samplers_) {
        if (description == sampler) return made;
    }
    // A driver that runs on the CPU pays for every tap of an anisotropic filter.
    const bool anisotropic = !device_.info().software && sampler.mipmap == TextureSampler::Filter::Linear &&
                             sampler.minify == TextureSampler::Filter::Linear &&
                             sampler.magnify == TextureSampler::Filter::Linear;
    Result<rhi::Sampler> made =
        device_.create_sampler({.magnify = filter_of(sampler.magnify),
                                .minify = filter_of(sampler.minify),
                                .mip = sampler.mipmap ? std::optional(filter_of(*sampler.mipmap)) : std::nullopt,
                                .wrap_u = wrap_of(sampler.wrap_u),
                                .wrap_v = wrap_of(sampler.wrap_v),
                                .anisotropy = anisotropic ? 8.0F : 1.0F});
    if (made) samplers_.emplace_back(sampler, *made);
    return made;
}

Result<rhi::Token> Resources::send(rhi::CommandList& graphics) {
    if (!uploads_) return rhi::Token{};
    for (const rhi::Texture texture : without_mips_) graphics.generate_mips(texture);
    Result<rhi::Token> token = device_.submit(std::move(*uploads_));
    uploads_.reset();
    return token;
}

void Resources::commit(rhi::Token frame) {
    for (Resident* const resident : in_frame_) {
        resident->last_use = frame;
        resident->in_frame = resident->uploading = false;
    }
    in_frame_.clear();
    without_mips_.clear();
}

void Resources::abandon() {
    uploads_.reset();
    for (Resident* const resident : in_frame_) {
        if (resident->uploading) release(*resident);
        resident->in_frame = resident->uploading = false;
    }
    in_frame_.clear();
    without_mips_.clear();
}

ResourceCounts Resources::counts() const {
    ResourceCounts counts{
        .marked = marked_.size() + confirmed_, .still_drawn = marked_.size(), .confirmed = confirmed_};
    counts.resident = meshes_.size() + images_.size();
    return counts;
}

void Resources::use(Resident& resident) {
    if (!std::exchange(resident.in_frame, true)) in_frame_.push_back(&resident);
}

rhi::CommandList& Resources::uploads(Resident& resident) {
    resident.uploading = true;
    if (!uploads_) uploads_.emplace(device_.begin(rhi::Queue::Transfer));
    return *uploads_;
}

void Resources::release(Resident& resident) {
    device_.destroy(std::exchange(resident.buffer, {}));
    for (rhi::Texture& texture : resident.textures) device_.destroy(std::exchange(texture, {}));
}

} // namespace orrery::rendering
