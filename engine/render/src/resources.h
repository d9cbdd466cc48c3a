#pragma once

#include "mesh_data.h"

#include <orrery/render/renderer.h>

#include <unordered_map>

namespace orrery::rendering {

/// One version of an asset, and what the device holds of it.
struct Resident {
    std::shared_ptr<const void> pin;
    rhi::Buffer buffer;
    std::array<rhi::Texture, 2> textures; ///< An image read as linear, and as sRGB.
    rhi::Token last_use;
    bool in_frame = false;
    bool uploading = false; ///< In the frame that is being recorded.
};

struct ResidentMesh : Resident {
    explicit ResidentMesh(const std::shared_ptr<const Mesh>& version)
        : Resident{.pin = version}, mesh(*version), reach(*version) {}

    const Mesh& mesh;
    MeshReach reach;
    std::vector<PackedPrimitive> primitives; ///< Empty until it is fetched.
};

/// The meshes, images and samplers on the device. A frame calls `reclaim`, then finds and fetches what it needs, then
/// `send`, and ends with `commit` or `abandon`. Pointers last until the next `reclaim`.
class Resources {
public:
    explicit Resources(rhi::Device& device) : device_(device) {}
    Resources(const Resources&) = delete;
    Resources& operator=(const Resources&) = delete;
    ~Resources();

    void reclaim(const Snapshot& snapshot);

    /// Null if the snapshot lacks it. This uploads nothing, so what is always culled never reaches the device.
    ResidentMesh* find(const Snapshot& snapshot, Handle<Mesh> handle);
    Result<> fetch(ResidentMesh& mesh);
    /// Null if the snapshot lacks the image, or it has no pixels.
    Result<rhi::Texture> fetch(const Snapshot& snapshot, Handle<Image> handle, bool srgb);
    Result<rhi::Sampler> fetch(const TextureSampler& sampler);

    /// Submits this frame's uploads, and records their mipmaps in `graphics`, which must wait for the token.
    Result<rhi::Token> send(rhi::CommandList& graphics);
    void commit(rhi::Token frame);
    /// Forgets the uploads of a frame that failed, so that the next one makes them again.
    void abandon();

    ResourceCounts counts() const;

private:
    template <class Map>
    void mark(const Snapshot& snapshot, Map& residents);
    void use(Resident& resident);
    rhi::CommandList& uploads(Resident& resident);
    void release(Resident& resident);

    rhi::Device& device_;
    std::unordered_map<Handle<Mesh>, ResidentMesh> meshes_;
    std::unordered_map<Handle<Image>, Resident> images_;
    std::vector<std::pair<TextureSampler, rhi::Sampler>> samplers_;
    std::vector<Resident> marked_;
    std::uint64_t confirmed_ = 0;

    std::vector<Resident*> in_frame_;
    std::optional<rhi::CommandList> uploads_;
    std::vector<rhi::Texture> without_mips_;
};

} // namespace orrery::rendering
