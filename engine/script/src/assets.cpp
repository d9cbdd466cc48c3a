// The models and prefabs that a script declares and spawns. They are loaded with the script and stay as long as it
// does, so no tick depends on when they arrive.

#include <orrery/assets/assets.h>

#include "bindings.h"

#include <orrery/scene/model.h>
#include <orrery/scene/prefab.h>

namespace orrery::script {
namespace {

template <class Asset>
Reply declare_asset(Sandbox& sandbox, lua_State* lua) {
    const std::string_view name = to_text(lua, 1, "a path");
    const std::vector<NeededAsset>& assets = sandbox.program->assets;
    sandbox.charge(static_cast<double>(assets.size() + name.size()));
    const auto same = [&](const NeededAsset& asset) { return asset.type == type_key<Asset> && asset.name == name; };
    const std::size_t place = std::ranges::find_if(assets, same) - assets.begin();
    if (place == assets.size()) {
        if (!sandbox.loading) throw Mistake("the top level did not declare " + in_quotes(name) + " when it was loaded");
        sandbox.loading->assets.push_back({std::string(name), type_key<Asset>, sandbox.line(lua), {}});
    }
    // Files are read once the top level is over, so that pcall learns nothing of them. It can only compare these.
    return Plain{AssetRef{sandbox.loading ? place : assets[place].hold.bits(), type_key<Asset>, {}}};
}

Result<AnyAssetHold> load_needed(Schedule& schedule, const NeededAsset& needed) {
    auto* const assets = schedule.world().find_resource<Assets>();
    if (!assets) return Error{"the world has no Assets to load " + in_quotes(needed.name) + " into"};
    if (needed.type == type_key<Model>) {
        const Handle<Model> ready = assets->find<Model>(needed.name);
        const Result<Handle<Model>> model = ready ? ready : assets->load<Model>(needed.name);
        if (!model) return model.error();
        return assets->hold(model->bits());
    }
    std::vector<std::string> warnings;
    const Result<Handle<Prefab>> prefab = load_prefab(schedule.world(), needed.name, &warnings);
    if (!prefab) return prefab.error();
    for (const std::string& warning : warnings) schedule.alerts().raise(warning);
    return assets->hold(prefab->bits());
}

} // namespace

Result<> load_assets(Program& program) {
    for (NeededAsset& needed : program.assets) {
        Result<AnyAssetHold> hold = load_needed(*program.schedule, needed);
        if (!hold) return Error{program.at(needed.line) + hold.error().message};
        needed.hold = *std::move(hold);
    }
    return {};
}

NewEntity spawn_asset(const Sandbox& sandbox, lua_State* lua, int index, const Transform& placement) {
    if (const auto* const asset = std::get_if<2>(to_reference(lua, index))) {
        const auto [bits, type] = *asset;
        if (type == type_key<Model>) return sandbox.commands().spawn(Handle<Model>(bits), placement);
        if (type == type_key<Prefab>) return sandbox.commands().spawn(Handle<Prefab>(bits), placement);
        throw Mistake("only a model or a prefab can be spawned, not an asset of type " + std::string(type->name));
    }
    throw_expected(lua, index, "a model or a prefab, as from orrery.model or orrery.prefab at the top level");
}

Bindings asset_bindings() {
    static constexpr luaL_Reg for_prelude[] = {
        {"model", native<declare_asset<Model>>},
        {"prefab", native<declare_asset<Prefab>>},
    };
    return {{}, for_prelude};
}

} // namespace orrery::script
