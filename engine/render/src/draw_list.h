#pragma once

#include "resources.h"
#include "shadows.h"

namespace orrery::rendering {

/// The camera's view, then the cascades.
constexpr std::size_t view_count = 1 + max_cascades;

/// Instances that can share their draw calls.
struct Batch {
    struct Key {
        ResidentMesh* mesh = nullptr;
        Handle<Material> material;
        bool mirrored = false;
        bool deformed = false;

        friend bool operator==(const Key&, const Key&) = default;
    };

    Key key;
    std::array<std::uint32_t, view_count> count{}; ///< Of instances, in each view.
    std::array<std::uint32_t, view_count> first{};
    std::uint32_t first_blended = 0;
    std::uint32_t blended = 0; ///< How many of its parts are drawn in order of depth.
};

/// The instances of one draw call.
struct InstanceRun {
    std::uint32_t part;
    std::uint32_t first;
    std::uint32_t count;
};

/// Where `DrawList::write` puts a frame. With `matrices` it interpolates, and otherwise it leaves that to the shader.
struct DrawMemory {
    Instance* instances = nullptr;
    glm::uvec4* deformations = nullptr;
    Affine* matrices = nullptr;
    Affine* sources = nullptr;
    glm::uvec4* blends = nullptr;
};

/// Turns a snapshot into batches of instances: `gather`, `cull`, `add_blended`, then `write`. It points into the
/// snapshot until then, and keeps its memory from frame to frame.
class DrawList {
public:
    /// Elements, at most, of each array in `DrawMemory`. There are as many blends as matrices.
    struct Sizes {
        std::size_t instances = 0;
        std::size_t deformations = 0;
        std::size_t matrices = 0;
        std::size_t sources = 0;
    };

    void gather(const Snapshot& snapshot, float fraction, Resources& resources);
    void cull(const Eye& eye, Shadows& shadows, FrameStatistics& statistics);
    /// Has `part` drawn in order of depth for each of the batch's instances. Add a batch's parts together.
    void add_blended(Batch& batch, std::uint32_t part, glm::vec3 centre);
    void write(const Eye& eye, const DrawMemory& memory);

    std::span<Batch> batches() { return batches_; }
    const Sizes& sizes() const { return sizes_; }
    std::span<const InstanceRun> blended_runs() const { return runs_; } ///< Farthest first.

private:
    // interpolate(previous, current) * inner. The two are the same pointer if there is nothing to blend.
    struct Motion {
        const Affine* previous;
        const Affine* current;
        const Affine* inner = nullptr;
    };

    struct Item {
        Motion motion;
        Sphere sphere;
        std::uint64_t tint;
        std::uint32_t batch;
        std::uint32_t deformation; // An index into deformations_. The first is that of a rigid mesh.
        std::uint8_t views;        // A bit for each.
        bool casts_shadow;
    };

    struct BlendedPart {
        std::uint32_t part;
        glm::vec3 centre;
    };

    struct Sorted {
        float depth;
        std::uint32_t part;
        Instance instance;
    };

    class MatrixWriter;

    Motion motion_of(const SnapshotPose& pose) const;
    Sphere sweep(const Motion& motion, Sphere local) const;
    bool mirrors(const Motion& motion) const;
    float add_morphs(std::span<const float> weights, const MeshReach& reach);
    Sphere add_joints(const SnapshotPoses& poses, const Skin& skin, const SkinJoints& skeleton, Motion own,
                      float morph_reach, glm::uvec4& deformation, Batch::Key& key);
    std::uint32_t batch_of(const Batch::Key& key);
    std::uint32_t& table_entry(const Batch::Key& key);
    void write_blended(Instance* instances, std::uint32_t first);

    float fraction_ = 1;
    std::vector<Item> items_;
    std::vector<Batch> batches_;
    std::vector<std::uint32_t> table_; // Of batches, by the hash of their key. At most half full.
    std::vector<Motion> joints_;
    std::vector<glm::uvec4> deformations_; // As in mesh.vert, but counting joints in joints_ until `write`.
    std::vector<BlendedPart> blended_parts_;
    std::vector<Sorted> sorted_;
    std::vector<InstanceRun> runs_;
    Sizes sizes_;
};

} // namespace orrery::rendering
