#include "staging.h"

#include <orrery/scene/detail/update_assets.h>
#include <orrery/scene/model.h>
#include <orrery/scene/origin.h>
#include <orrery/scene/suspended.h>

#include <mutex>

namespace orrery {
namespace {

/// A reloaded prefab gets the source that it had, because `reload_prefabs` compares instances with the old contents.
class PrefabSources {
public:
    std::shared_ptr<detail::PrefabSource> of(const std::filesystem::path& file) {
        const std::scoped_lock lock(mutex_);
        std::shared_ptr<detail::PrefabSource> source = sources_[file].lock();
        if (!source) sources_[file] = source = std::make_shared<detail::PrefabSource>(detail::PrefabSource{file});
        return source;
    }

private:
    std::mutex mutex_;
    std::map<std::filesystem::path, std::weak_ptr<detail::PrefabSource>> sources_;
};

void add_drawn_schemas(Schemas& schemas) {
    constexpr SchemaOptions rare{.tier = SnapshotTier::Rare};
    constexpr FieldAttributes not_negative{.min = 0};
    schemas.add<MeshInstance>("orrery.MeshInstance", rare)
        .field(1, "mesh", &MeshInstance::mesh)
        .field(2, "skin", &MeshInstance::skin);
    schemas.add<Appearance>("orrery.Appearance", rare)
        .field(1, "tint", &Appearance::tint)
        .field(2, "material", &Appearance::material)
        .field(3, "visible", &Appearance::visible)
        .field(4, "casts_shadow", &Appearance::casts_shadow);
    schemas.add<SkinJoints>("orrery.SkinJoints", rare).field(1, "joints", &SkinJoints::joints);
    schemas.add<MorphWeights>("orrery.MorphWeights", {.tier = SnapshotTier::Frequent})
        .field(1, "weights", &MorphWeights::weights);
    schemas.add<Affine>("orrery.Affine").field(1, "rows", &Affine::rows);
    schemas.add<MeshCopies>("orrery.MeshCopies", rare).field(1, "matrices", &MeshCopies::matrices);
    schemas.add<Camera>("orrery.Camera", rare)
        .field(1, "field_of_view", &Camera::field_of_view, not_negative)
        .field(2, "near_plane", &Camera::near_plane, not_negative)
        .field(3, "priority", &Camera::priority)
        .field(4, "follow", &Camera::follow)
        .field(5, "offset", &Camera::offset)
        .field(6, "look_height", &Camera::look_height)
        .field(7, "lag", &Camera::lag, not_negative);
    schemas.add<Lighting>("orrery.Lighting", rare)
        .field(1, "to_sun", &Lighting::to_sun)
        .field(2, "sun", &Lighting::sun, not_negative)
        .field(3, "sky", &Lighting::sky, not_negative)
        .field(4, "ground", &Lighting::ground, not_negative)
        .field(5, "exposure", &Lighting::exposure, not_negative)
        .field(6, "shadow_distance", &Lighting::shadow_distance, not_negative);

    // So that a save can hold those that a system has yet to read.
    schemas.add<DebugLine>("orrery.DebugLine")
        .field(1, "from", &DebugLine::from)
        .field(2, "to", &DebugLine::to)
        .field(3, "color", &DebugLine::color)
        .field(4, "ticks", &DebugLine::ticks);
    schemas.add<Teleported>("orrery.Teleported").field(1, "target", &Teleported::target);
    schemas.add<PoseCut>("orrery.PoseCut").field(1, "target", &PoseCut::target);
}

void add_schemas(Schemas& schemas) {
    constexpr FieldAttributes read_only{.read_only = true};
    schemas.add<ModelInstance>("orrery.ModelInstance").field(1, "model", &ModelInstance::model);
    schemas.add<ModelPart>("orrery.ModelPart")
        .field(1, "instance", &ModelPart::instance)
        .field(2, "node", &ModelPart::node);

    schemas.add<WorldOrigin>("orrery.WorldOrigin").field(1, "position", &WorldOrigin::position, read_only);
    schemas.add<OriginShifted>("orrery.OriginShifted")
        .field(1, "offset", &OriginShifted::offset)
        .field(2, "origin", &OriginShifted::origin);
    schemas.add<RenderingSuspended>("orrery.RenderingSuspended");
    schemas.add<PhysicsSuspended>("orrery.PhysicsSuspended");

    using detail::OverriddenField, detail::StatedOverrides;
    schemas.add<OverriddenField>("orrery.OverriddenField")
        .field(1, "type", &OverriddenField::type)
        .field(2, "field", &OverriddenField::field);
    schemas.add<StatedOverrides>("orrery.StatedOverrides")
        .field(1, "fields", &StatedOverrides::fields)
        .field(2, "without", &StatedOverrides::without)
        .field(3, "parent", &StatedOverrides::parent)
        .field(4, "activity", &StatedOverrides::activity);
    schemas.add<PrefabInstance>("orrery.PrefabInstance").field(1, "prefab", &PrefabInstance::prefab, read_only);
    schemas.add<PrefabPart>("orrery.PrefabPart")
        .field(1, "instance", &PrefabPart::instance, read_only)
        .field(2, "path", &PrefabPart::path, read_only)
        .field(3, "stated", &PrefabPart::stated, read_only);
}

void install(Schedule& schedule) {
    World& world = schedule.world();
    if (!world.find_resource<Assets>()) world.emplace_resource<Assets>();
    world.resource<Assets>().set_loader<Prefab>([sources = std::make_shared<PrefabSources>()](LoadContext& context) {
        return Result<Prefab>(Prefab{sources->of(context.path())});
    });
    add_schemas(world.schemas());
    add_drawn_schemas(world.schemas());

    schedule.events().configure<AssetChanged>({.overflow = ChannelOverflow::DropOldest, .limit = 1U << 16});
    schedule.on_tick_start([&schedule](World& target, std::uint64_t tick) {
        for (const AssetChanged& change : detail::update_assets(target, tick)) {
            schedule.events().send(change);
            if (change.kind == AssetChanged::Kind::ReloadFailed && !schedule.resimulating())
                schedule.alerts().raise(target.resource<Assets>().error(change.bits));
        }
    });
}

} // namespace

Plugin scene_plugin() {
    return {"orrery.scene", install};
}

} // namespace orrery
