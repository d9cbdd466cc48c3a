#include "camera.h"

#include "interpolation.h"

#include <algorithm>
#include <cmath>

namespace orrery {
namespace rendering {
namespace {

glm::vec3 unit_or(glm::vec3 vector, glm::vec3 otherwise) {
    const float length = glm::length(vector);
    return std::isnormal(length) ? vector / length : otherwise;
}

// Only finite points count, so that one bad matrix does not spoil the box.
void enclose_deformed(const Primitive& primitive, std::span<const float> weights, std::span<const Affine> joints,
                      const Affine& own, Box& box) {
    const std::uint32_t sets = joints.empty() ? 0 : joint_sets(primitive);
    for (std::size_t vertex = 0; vertex < primitive.positions.size(); ++vertex) {
        glm::vec3 local = primitive.positions[vertex];
        for (std::size_t target = 0; target < std::min(weights.size(), primitive.targets.size()); ++target) {
            const SharedArray<glm::vec3>& offsets = primitive.targets[target].positions;
            if (vertex < offsets.size() && std::isnormal(weights[target])) local += offsets[vertex] * weights[target];
        }
        const Influence influence = influence_on(primitive, sets, vertex);
        glm::vec3 placed{0};
        bool skinned = false;
        for (std::size_t set = 0; set < sets; ++set) {
            for (int index = 0; index < 4; ++index) {
                const float weight = influence.weights[set][index];
                if (weight == 0) continue;
                const std::size_t joint = influence.joints[set][index];
                placed += (joint < joints.size() ? joints[joint] : own).transform_point(local) * weight;
                skinned = true;
            }
        }
        if (!skinned) placed = own.transform_point(local);
        if (finite(placed)) box.enclose(placed);
    }
}

} // namespace

Box visible_bounds(const Snapshot& snapshot, std::vector<Affine>& joints) {
    const SnapshotPoses poses = snapshot.poses();
    const auto appearances = snapshot.table<Appearance>();
    const auto skeletons = snapshot.table<SkinJoints>();
    const auto morph_weights = snapshot.table<MorphWeights>();
    const auto all_copies = snapshot.table<MeshCopies>();
    Box all;
    snapshot.table<MeshInstance>().each([&](Entity entity, const MeshInstance& instance) {
        const Mesh* const mesh = snapshot.asset(instance.mesh);
        const std::optional<SnapshotPose> pose = poses.get(entity);
        const Appearance* const appearance = appearances.get(entity);
        if (!mesh || !pose || !finite(pose->current) || (appearance && !appearance->visible)) return;

        const MorphWeights* const own_weights = morph_weights.get(entity);
        const std::span<const float> weights =
            own_weights ? std::span<const float>(own_weights->weights) : std::span<const float>(mesh->morph_weights);
        const Skin* const skin = snapshot.asset(instance.skin);
        const SkinJoints* const skeleton = skin ? skeletons.get(entity) : nullptr;
        if (skeleton && std::ranges::any_of(mesh->primitives, joint_sets)) {
            joints.clear();
            for (const Affine& inverse_bind : skin->inverse_bind_matrices) {
                const std::optional<SnapshotPose> joint =
                    joints.size() < skeleton->joints.size() ? poses.get(skeleton->joints[joints.size()]) : std::nullopt;
                joints.push_back((joint && finite(joint->current) ? joint->current : pose->current) * inverse_bind);
            }
            for (const Primitive& part : mesh->primitives) enclose_deformed(part, weights, joints, pose->current, all);
            return;
        }

        Box local = mesh->bounds;
        if (local.empty() || !weights.empty()) {
            local = {};
            for (const Primitive& part : mesh->primitives) enclose_deformed(part, weights, {}, {}, local);
        }
        const auto enclose = [&](const Affine& matrix) {
            const Box box = local.transformed(matrix);
            if (finite(matrix) && finite(box.min) && finite(box.max)) all.enclose(box);
        };
        if (const MeshCopies* const copies = all_copies.get(entity)) {
            for (const Affine& copy : copies->matrices) enclose(pose->current * copy);
        } else {
            enclose(pose->current);
        }
    });
    return all;
}

Eye::Eye(const View& view, float aspect)
    : position(finite(view.eye) ? view.eye : View{}.eye),
      forward(unit_or(view.target - position, {0, 0, -1})),
      focus(glm::distance(view.target, position)) {
    right = glm::cross(forward, unit_or(view.up, {0, 1, 0}));
    // Looking along `up`, any other direction has to serve.
    if (glm::length(right) < 1e-5F) {
        right = glm::cross(forward, std::abs(forward.z) < 0.7F ? glm::vec3(0, 0, -1) : glm::vec3(0, 1, 0));
    }
    up = glm::normalize(glm::cross(right, forward));
    right = glm::cross(forward, up);
    const float angle = view.field_of_view > 0 ? std::clamp(view.field_of_view, 1e-4F, 3.1F) : View{}.field_of_view;
    slope = glm::vec2(aspect, 1) * std::tan(angle / 2);
    secant = glm::sqrt(1.0F + slope * slope);
    if (!std::isnormal(focus)) focus = 1;
    near_plane = std::isnormal(view.near_plane) && view.near_plane > 0 ? view.near_plane : focus / 100;
}

glm::mat4 Eye::to_clip() const {
    return glm::transpose(glm::mat4(glm::vec4(right / slope.x, 0), glm::vec4(-up / slope.y, 0),
                                    glm::vec4(0, 0, 0, near_plane), glm::vec4(forward, 0)));
}

View CameraRig::view(const Snapshot& snapshot, float fraction, float seconds, float aspect) {
    if (std::exchange(epoch_, snapshot.epoch()) != snapshot.epoch()) forget();
    move_origin(snapshot.origin());
    const SnapshotPoses poses = snapshot.poses();
    const auto placed = [&](Entity entity) {
        const std::optional<SnapshotPose> pose = poses.get(entity);
        return pose && finite(pose->previous) && finite(pose->current);
    };
    const Camera* camera = nullptr;
    Entity owner;
    snapshot.table<Camera>().each([&](Entity entity, const Camera& other) {
        if ((camera && other.priority <= camera->priority) || !(placed(other.follow) || placed(entity))) return;
        camera = &other;
        owner = entity;
    });
    if (camera && placed(camera->follow)) return follow(*camera, *poses.get(camera->follow), fraction, seconds);
    trail_.reset();
    if (!camera) return frame_everything(snapshot, aspect);

    const SnapshotPose pose = *poses.get(owner);
    const Affine matrix = interpolate(pose.previous, pose.current, fraction);
    // Such a camera has no target, and its near plane is the only hint at the scale of what it looks at. Far from the
    // origin a near target would round, and the picture shake. But the shadows are fitted to the target, so it should
    // stay put within the distance at which an origin is usually shifted.
    const float reach = std::max({40 * camera->near_plane, 1e-3F, glm::length(matrix.position()) / 512});
    return {.eye = matrix.position(),
            .target = matrix.position() - unit_or(matrix.column(2), {0, 0, 1}) * reach,
            .up = matrix.column(1),
            .field_of_view = camera->field_of_view,
            .near_plane = camera->near_plane};
}

void CameraRig::forget() {
    trail_.reset();
    framed_ = {};
}

void CameraRig::move_origin(glm::dvec3 origin) {
    const glm::dvec3 offset = origin - std::exchange(origin_, origin);
    const auto shift = [&](glm::vec3& position) { position = glm::vec3(glm::dvec3(position) - offset); };
    if (trail_) shift(trail_->position);
    if (!framed_.empty()) shift(framed_.min), shift(framed_.max);
}

View CameraRig::follow(const Camera& camera, const SnapshotPose& target, float fraction, float seconds) {
    const glm::vec3 position = interpolate(target.previous, target.current, fraction).position();
    glm::vec3 behind{0};
    if (trail_ && trail_->target == camera.follow && trail_->snapped == target.snapped && camera.lag > 0) {
        // The exact solution for a target that moved steadily during the frame, so the frame rate does not matter.
        const float lags = seconds > 0 ? seconds / camera.lag : 0;
        const float missed = lags > 0 ? -std::expm1(-lags) / lags : 1;
        behind = trail_->behind * std::exp(-lags) - (position - trail_->position) * missed;
        if (!finite(behind)) behind = {};
    }
    trail_ = {camera.follow, target.snapped, position, behind};
    return {.eye = position + behind + camera.offset,
            .target = position + glm::vec3(0, camera.look_height, 0),
            .field_of_view = camera.field_of_view,
            .near_plane = camera.near_plane};
}

// The box only grows, so that an animation does not rock the camera, until what it holds is much smaller.
View CameraRig::frame_everything(const Snapshot& snapshot, float aspect) {
    const Box now = visible_bounds(snapshot, joints_);
    framed_.enclose(now);
    if (Sphere::around(framed_).radius > 3 * Sphere::around(now).radius) framed_ = now;
    return View::framing(framed_, aspect);
}

} // namespace rendering

std::optional<glm::vec2> View::project(glm::vec3 point, float aspect) const {
    const rendering::Eye seer(*this, aspect);
    const glm::vec4 clip = seer.to_clip() * glm::vec4(point - seer.position, 1);
    if (!(clip.w >= seer.near_plane)) return std::nullopt;
    return glm::vec2(clip) / clip.w / 2.0F + 0.5F;
}

View View::shifted(glm::dvec3 offset) const {
    View view = *this;
    view.eye = glm::vec3(glm::dvec3(eye) - offset);
    view.target = glm::vec3(glm::dvec3(target) - offset);
    return view;
}

View View::framing(const Box& box, float aspect) {
    const bool usable = !box.empty() && rendering::finite(box.max - box.min);
    const glm::vec3 centre = usable ? box.min / 2.0F + box.max / 2.0F : glm::vec3(0);
    glm::vec3 half = usable ? (box.max - box.min) / 2.0F : glm::vec3(1);
    if (half == glm::vec3(0)) half = glm::vec3(1);

    // Across the default sun's rays, so that the faces of a box differ and its shadow shows.
    const rendering::Eye eye({.eye = {-0.55F, 0.4F, 1}}, std::isnormal(aspect) && aspect > 0 ? aspect : 1);
    constexpr float margin = 1.08F;
    float distance = 0;
    for (int corner = 0; corner < 8; ++corner) {
        const glm::vec3 point = half * glm::vec3(corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1);
        const glm::vec2 depth = glm::abs(glm::vec2(glm::dot(point, eye.right), glm::dot(point, eye.up))) / eye.slope;
        distance = std::max(distance, std::max(depth.x, depth.y) * margin - glm::dot(point, eye.forward));
    }
    return {.eye = centre - eye.forward * distance, .target = centre};
}

Box visible_bounds(const Snapshot& snapshot) {
    std::vector<Affine> joints;
    return rendering::visible_bounds(snapshot, joints);
}

} // namespace orrery
