#include <orrery/assets/detail/ahead.h>

#include "store.h"

#include <orrery/assets/detail/asset_access.h>

#include <algorithm>

namespace orrery::detail {

AnyAssetHold request_ahead(Assets& assets, const std::filesystem::path& path, TypeKey type, std::uint32_t ticks,
                           bool held_only) {
    AssetStore& store = AssetAccess::store(assets);
    const Target target = target_of(store.root, path, type);
    Terms terms = store.terms_of_request();
    if (terms.due) terms.due = store.clock + ticks;
    terms.begun = 0; // Before any failure.
    const Result<Entry*> placed = store.place(target, terms);
    Entry& entry = placed ? **placed : store.refuse(target, placed.error());
    if (Origin* const origin = entry.whole ? entry.whole->origin.get() : nullptr) {
        origin->held_only = held_only;
        store.any_held_only = store.any_held_only || held_only;
        if (origin->state == LoadState::Loading && origin->attempt->terms.due && terms.due)
            origin->attempt->terms.due = std::min(*origin->attempt->terms.due, *terms.due);
    }
    return assets.hold(entry.bits);
}

bool has_arrived(Assets& assets, std::uint64_t handle_bits) {
    if (assets.state(handle_bits) == LoadState::Loading) return false;
    AssetStore& store = AssetAccess::store(assets);
    if (const Entry* const whole = store.noting_steps ? store.whole_of(handle_bits) : nullptr) {
        store.noted_steps.push_back(whole->value ? LoadStep{LoadStep::Kind::Loaded, whole->name, {}}
                                                 : LoadStep{LoadStep::Kind::Failed, whole->name, whole->origin->error});
    }
    return true;
}

void finish_load(Assets& assets, std::uint64_t handle_bits) {
    AssetAccess::store(assets).finish(AssetAccess::store(assets).whole_of(handle_bits));
}

void AssetStore::finish(Entry* whole) {
    catch_up(whole);
    if (whole && whole->origin->state == LoadState::Loading) settle(*whole, true);
}

} // namespace orrery::detail
