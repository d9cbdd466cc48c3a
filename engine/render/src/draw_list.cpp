#include "draw_list.h"

#include "interpolation.h"

#include <glm/gtc/packing.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

namespace orrery::rendering {
namespace {

// No vector grows by more than this. It is exact without shear, and a bound by Gershgorin's theorem with it.
inline float stretch(const Affine& matrix) {
    const glm::vec3 x = matrix.column(0);
    const glm::vec3 y = matrix.column(1);
    const glm::vec3 z = matrix.column(2);
    const float xy = std::abs(glm::dot(x, y));
    const float yz = std::abs(glm::dot(y, z));
    const float zx = std::abs(glm::dot(z, x));
    return std::sqrt(std::max(std::max(glm::dot(x, x) + xy + zx, glm::dot(y, y) + xy + yz), glm::dot(z, z) + yz + zx));
}

bool mirrored(const Affine& matrix) {
    return glm::dot(glm::cross(glm::vec3(matrix.rows[0]), glm::vec3(matrix.rows[1])), glm::vec3(matrix.rows[2])) < 0;
}

template <class T>
std::uint32_t count_of(const std::vector<T>& values) {
    return static_cast<std::uint32_t>(values.size());
}

} // namespace

class DrawList::MatrixWriter {
public:
    MatrixWriter(const DrawMemory& memory, float fraction) : memory_(memory), fraction_(fraction) {}

    std::uint32_t next() const { return matrices_; }

    std::uint32_t add(const Motion& motion) {
        const bool moves = motion.previous != motion.current;
        // The copies of one entity come in a row, and share its matrices.
        const bool known = motion.previous == last_previous_ && motion.current == last_current_;
        last_previous_ = motion.previous;
        last_current_ = motion.current;
        if (memory_.matrices) {
            if (!known) blended_ = moves ? interpolate(*motion.previous, *motion.current, fraction_) : *motion.current;
            memory_.matrices[matrices_] = motion.inner ? blended_ * *motion.inner : blended_;
        } else {
            if (!known) {
                pair_.x = source(*motion.previous);
                pair_.y = moves ? source(*motion.current) : pair_.x;
            }
            memory_.blends[matrices_] = {pair_, motion.inner ? source(*motion.inner) : none, 0};
        }
        return matrices_++;
    }

private:
    std::uint32_t source(const Affine& matrix) {
        memory_.sources[sources_] = matrix;
        return sources_++;
    }

    DrawMemory memory_;
    float fraction_;
    std::uint32_t matrices_ = 0;
    std::uint32_t sources_ = 0;
    const Affine* last_previous_ = nullptr;
    const Affine* last_current_ = nullptr;
    Affine blended_;
    glm::uvec2 pair_{0};
};

inline DrawList::Motion DrawList::motion_of(const SnapshotPose& pose) const {
    if (fraction_ >= 1 || &pose.previous == &pose.current || !finite(pose.previous))
        return {&pose.current, &pose.current};
    return {&pose.previous, fraction_ <= 0 ? &pose.previous : &pose.current};
}

// A sphere around `local` at this frame's fraction, found without interpolating the rotation.
inline Sphere DrawList::sweep(const Motion& motion, Sphere local) const {
    if (motion.inner) local = {motion.inner->transform_point(local.centre), local.radius * stretch(*motion.inner)};
    const Affine& from = *motion.previous;
    const Affine& to = *motion.current;
    const glm::vec3 origin = from.position() + (to.position() - from.position()) * fraction_;
    if (&from == &to || same_axes(from, to)) {
        return {origin + to.transform_vector(local.centre), local.radius * stretch(to)};
    }
    // On the way, no point is farther from the origin than it is at one of the ends.
    return {origin, (glm::length(local.centre) + local.radius) * std::max(stretch(from), stretch(to))};
}

inline bool DrawList::mirrors(const Motion& motion) const {
    bool result = mirrored(*motion.current);
    if (motion.previous != motion.current && mirrored(*motion.previous) != result) {
        result = mirrored(interpolate(*motion.previous, *motion.current, fraction_));
    }
    return result != (motion.inner && mirrored(*motion.inner));
}

void DrawList::gather(const Snapshot& snapshot, float fraction, Resources& resources) {
    fraction_ = fraction;
    items_.clear();
    batches_.clear();
    joints_.clear();
    blended_parts_.clear();
    deformations_.assign(1, glm::uvec4(0));
    table_.assign(std::max<std::size_t>(table_.size(), 64), none);

    const SnapshotPoses poses = snapshot.poses();
    const auto appearances = snapshot.table<Appearance>();
    const auto skeletons = snapshot.table<SkinJoints>();
    const auto morph_weights = snapshot.table<MorphWeights>();
    const auto all_copies = snapshot.table<MeshCopies>();
    const Appearance plain;
    Handle<Mesh> handle;
    ResidentMesh* mesh = nullptr;
    glm::vec4 tint{1};
    std::uint64_t packed_tint = glm::packHalf4x16(tint);

    snapshot.table<MeshInstance>().each([&](Entity entity, const MeshInstance& instance) {
        const Appearance* const own_appearance = appearances.get(entity);
        const Appearance& appearance = own_appearance ? *own_appearance : plain;
        if (!appearance.visible) return;
        if (std::exchange(handle, instance.mesh) != instance.mesh) mesh = resources.find(snapshot, handle);
        if (!mesh || mesh->reach.whole.radius < 0) return;
        const std::optional<SnapshotPose> pose = poses.get(entity);
        if (!pose || !finite(pose->current)) return;
        const Motion motion = motion_of(*pose);
        if (std::exchange(tint, appearance.tint) != appearance.tint) packed_tint = glm::packHalf4x16(tint);

        Batch::Key key{.mesh = mesh, .material = appearance.material};
        std::uint32_t deformation = 0;
        // Field by field and in place: copying an item that was just put together stalls on its small stores.
        const auto add = [&](const Affine* copy, Sphere sphere) {
            if (!finite(sphere.centre + sphere.radius)) return;
            const std::uint32_t batch = batch_of(key);
            Item& item = items_.emplace_back();
            item.motion.previous = motion.previous;
            item.motion.current = motion.current;
            item.motion.inner = copy;
            item.sphere.centre = sphere.centre;
            item.sphere.radius = sphere.radius;
            item.tint = packed_tint;
            item.batch = batch;
            item.deformation = deformation;
            item.casts_shadow = appearance.casts_shadow;
        };

        Sphere local = mesh->reach.whole;
        if (!mesh->reach.morphs.empty() || !mesh->reach.joints.empty()) {
            key.deformed = true;
            deformation = count_of(deformations_);
            const MorphWeights* const weights = morph_weights.get(entity);
            const float morph_reach = add_morphs(weights ? std::span<const float>(weights->weights)
                                                         : std::span<const float>(mesh->mesh.morph_weights),
                                                 mesh->reach);
            const Skin* const skin = snapshot.asset(instance.skin);
            const SkinJoints* const skeleton = skeletons.get(entity);
            if (skin && skeleton && !mesh->reach.joints.empty()) {
                add(nullptr, add_joints(poses, *skin, *skeleton, motion, morph_reach, deformations_[deformation], key));
                return;
            }
            local.radius += morph_reach;
        }

        const MeshCopies* const copies = all_copies.get(entity);
        for (std::size_t copy = 0; copy < (copies ? copies->matrices.size() : 1); ++copy) {
            const Motion placed{motion.previous, motion.current, copies ? &copies->matrices[copy] : nullptr};
            key.mirrored = mirrors(placed);
            add(placed.inner, sweep(placed, local));
        }
    });
}

// Starts a deformation, and returns how far its morphs can move a vertex.
float DrawList::add_morphs(std::span<const float> weights, const MeshReach& reach) {
    const std::size_t header = deformations_.size();
    deformations_.emplace_back(0);
    float distance = 0;
    for (std::uint32_t target = 0; target < std::min(weights.size(), reach.morphs.size()); ++target) {
        if (!std::isnormal(weights[target])) continue;
        deformations_.emplace_back(target, std::bit_cast<std::uint32_t>(weights[target]), 0, 0);
        ++deformations_[header].z;
        distance += std::abs(weights[target]) * reach.morphs[target];
    }
    return distance;
}

// A vertex is a weighted mean of where its joints put it, so it lies in the box around all of their spheres.
Sphere DrawList::add_joints(const SnapshotPoses& poses, const Skin& skin, const SkinJoints& skeleton, Motion own,
                            float morph_reach, glm::uvec4& deformation, Batch::Key& key) {
    const MeshReach& reach = key.mesh->reach;
    deformation.x = count_of(joints_);
    deformation.y = count_of(reach.joints);
    Box box;
    const auto enclose = [&](const Motion& motion, const Sphere& local) {
        if (local.radius < 0) return;
        if (box.empty()) key.mirrored = mirrors(motion);
        const Sphere sphere = sweep(motion, {local.centre, local.radius + morph_reach});
        box.enclose(Box{sphere.centre - sphere.radius, sphere.centre + sphere.radius});
    };
    for (std::size_t joint = 0; joint < reach.joints.size(); ++joint) {
        Motion motion = own;
        if (joint < skin.inverse_bind_matrices.size() && finite(skin.inverse_bind_matrices[joint])) {
            const std::optional<SnapshotPose> pose =
                poses.get(joint < skeleton.joints.size() ? skeleton.joints[joint] : Entity{});
            if (pose && finite(pose->current)) motion = motion_of(*pose);
            motion.inner = &skin.inverse_bind_matrices[joint];
        }
        joints_.push_back(motion);
        enclose(motion, reach.joints[joint]);
    }
    enclose(own, reach.unskinned);
    return Sphere::around(box);
}

inline std::uint32_t DrawList::batch_of(const Batch::Key& key) {
    if (!items_.empty() && batches_[items_.back().batch].key == key) return items_.back().batch;
    if (batches_.size() * 2 >= table_.size()) {
        table_.assign(table_.size() * 2, none);
        for (std::uint32_t batch = 0; batch < batches_.size(); ++batch) table_entry(batches_[batch].key) = batch;
    }
    std::uint32_t& entry = table_entry(key);
    if (entry == none) {
        entry = count_of(batches_);
        batches_.push_back({.key = key});
    }
    return entry;
}

std::uint32_t& DrawList::table_entry(const Batch::Key& key) {
    const std::uint64_t mixed = std::bit_cast<std::uintptr_t>(key.mesh) + key.material.bits() * 0x1'0001;
    for (std::size_t place = mixed * 0x9E37'79B9'7F4A'7C15 >> 32;; ++place) {
        std::uint32_t& entry = table_[place & (table_.size() - 1)];
        if (entry == none || batches_[entry].key == key) return entry;
    }
}

void DrawList::cull(const Eye& eye, Shadows& shadows, FrameStatistics& statistics) {
    for (Item& item : items_) {
        item.sphere.centre -= eye.position;
        const bool seen = eye.sees(item.sphere);
        item.views = seen ? 1 : 0;
        statistics.drawn += item.views;
        shadows.add(item.sphere, seen, item.casts_shadow);
    }
    statistics.culled = items_.size() - statistics.drawn;
    shadows.fit();

    sizes_ = {.deformations = deformations_.size()};
    for (Item& item : items_) {
        if (item.casts_shadow) item.views |= static_cast<std::uint8_t>(shadows.place(item.sphere) << 1);
        if (item.views == 0) continue;
        for (unsigned views = item.views; views != 0; views &= views - 1) {
            ++batches_[item.batch].count[std::countr_zero(views)];
        }
        const std::size_t joints = deformations_[item.deformation].y;
        sizes_.matrices += 1 + joints;
        sizes_.sources += (item.motion.inner ? 3 : 2) + 3 * joints;
    }
    for (Batch& batch : batches_) {
        for (std::size_t view = 0; view < view_count; ++view) {
            batch.first[view] = static_cast<std::uint32_t>(sizes_.instances);
            sizes_.instances += batch.count[view];
        }
    }
}

void DrawList::add_blended(Batch& batch, std::uint32_t part, glm::vec3 centre) {
    if (batch.blended++ == 0) batch.first_blended = count_of(blended_parts_);
    blended_parts_.push_back({part, centre});
    sizes_.instances += batch.count[0];
}

void DrawList::write(const Eye& eye, const DrawMemory& memory) {
    MatrixWriter matrices(memory, fraction_);
    sorted_.clear();
    // The counts serve as cursors, and end where they were.
    for (Batch& batch : batches_) batch.count = {};
    for (std::size_t index = 0; index < items_.size(); ++index) {
        // In a large scene the matrices have left the cache since `gather` read them.
        if (const Item& ahead = items_[std::min(index + 16, items_.size() - 1)]; ahead.views != 0) {
            __builtin_prefetch(ahead.motion.previous);
            __builtin_prefetch(ahead.motion.current);
        }
        const Item& item = items_[index];
        if (item.views == 0) continue;
        const Instance instance{matrices.add(item.motion), item.deformation, item.tint};
        glm::uvec4& deformation = deformations_[item.deformation];
        if (deformation.y != 0) {
            const std::uint32_t first = std::exchange(deformation.x, matrices.next());
            for (const Motion& joint : std::span(joints_).subspan(first, deformation.y)) matrices.add(joint);
        }

        Batch& batch = batches_[item.batch];
        for (unsigned views = item.views; views != 0; views &= views - 1) {
            const int view = std::countr_zero(views);
            memory.instances[batch.first[view] + batch.count[view]++] = instance;
        }
        if ((item.views & 1) == 0) continue;
        for (const BlendedPart& part : std::span(blended_parts_).subspan(batch.first_blended, batch.blended)) {
            glm::vec3 centre = item.sphere.centre;
            if (deformation.y == 0) {
                const glm::vec3 local =
                    item.motion.inner ? item.motion.inner->transform_point(part.centre) : part.centre;
                centre = glm::mix(item.motion.previous->transform_point(local),
                                  item.motion.current->transform_point(local), fraction_) -
                         eye.position;
            }
            const float depth = glm::dot(centre, eye.forward);
            sorted_.push_back({std::isnan(depth) ? 0 : depth, part.part, instance});
        }
    }
    std::ranges::copy(deformations_, memory.deformations);
    write_blended(memory.instances, static_cast<std::uint32_t>(sizes_.instances - sorted_.size()));
}

void DrawList::write_blended(Instance* instances, std::uint32_t first) {
    std::ranges::sort(sorted_, [](const Sorted& left, const Sorted& right) {
        return std::tie(right.depth, left.part, left.instance.matrix) <
               std::tie(left.depth, right.part, right.instance.matrix);
    });
    runs_.clear();
    for (const Sorted& entry : sorted_) {
        if (runs_.empty() || runs_.back().part != entry.part) runs_.push_back({entry.part, first, 0});
        ++runs_.back().count;
        instances[first++] = entry.instance;
    }
}

} // namespace orrery::rendering
