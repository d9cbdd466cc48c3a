#include "spatial_source.h"

#include <orrery/spatial/spatial.h>
#include <orrery/world/detail/propagation_hook.h>

namespace orrery {
namespace {

using detail::Pool, detail::Row, detail::Tracker, detail::WorldAccess;

/// Keeps a trie in step with a world. It goes by what the world holds now, and takes the trackers only as hints of
/// where to look: so after a restore, when they report everything, boxes that are where they were stay in their leaves.
class Follower {
public:
    explicit Follower(World& world)
        : world_(world),
          bounds_(WorldAccess::pool<WorldBounds>(world)),
          layers_(WorldAccess::pool<Layers>(world)),
          moved_(bounds_, Tracker::Kind::Changed),
          gone_(bounds_, Tracker::Kind::Removed),
          relayered_(layers_, Tracker::Kind::Changed),
          unlayered_(layers_, Tracker::Kind::Removed) {}

    void update() {
        attach();
        for (Tracker* tracker : {&moved_, &gone_, &relayered_, &unlayered_}) tracker->latch();
        for (const Entity entity : gone_.removed()) {
            if (!detail::is_active_in(bounds_, entity)) trie_.erase(entity);
        }
        for (const Entity entity : unlayered_.removed()) mark(entity);
        relayered_.rows().each_word([&](std::uint32_t word, std::uint64_t bits) {
            detail::each_row(word, bits, [&](Row row) { mark(layers_.entities()[row]); });
        });

        entries_.clear();
        moved_.rows().each_word([&](std::uint32_t word, std::uint64_t bits) {
            detail::each_row(word, bits & ~bounds_.hidden().word(word), [&](Row row) { list(row); });
        });
        trie_.set(entries_);
        trie_.tidy();
    }

private:
    /// A restore resets the resource, or removes it.
    void attach() {
        const SpatialIndex index({&trie_, &bounds_});
        if (auto* const resource = world_.find_resource<SpatialIndex>()) {
            *resource = index;
        } else {
            world_.set_resource(index);
        }
    }

    void mark(Entity entity) {
        if (const Row row = bounds_.find_row(entity); row != detail::no_row) moved_.rows().insert(row);
    }

    void list(Row row) {
        const Entity entity = bounds_.entities()[row];
        const Row layered = layers_.find_row(entity);
        const Layers layers = layered == detail::no_row ? Layers{} : layers_.column<Layers>()[layered];
        entries_.push_back({entity, bounds_.column<WorldBounds>()[row], layers.mask});
    }

    World& world_;
    Pool& bounds_;
    Pool& layers_;
    Tracker moved_;
    Tracker gone_;
    Tracker relayered_;
    Tracker unlayered_;
    detail::BoxTrie trie_;
    std::vector<BoxTree::Entry> entries_;
};

std::shared_ptr<Follower> add_follower(World& world) {
    // It holds no state, and so nothing of it is left out of a save.
    world.schemas().add<SpatialIndex>("orrery.SpatialIndex");
    auto follower = std::make_shared<Follower>(world);
    follower->update();
    detail::on_propagated(world, [follower] { follower->update(); });
    return follower;
}

void install(Schedule& schedule) {
    ORRERY_CHECK(!schedule.world().schemas().find<SpatialIndex>(),
                 "this world has a spatial index already; with a schedule, add only spatial_plugin()");
    const std::shared_ptr<Follower> follower = add_follower(schedule.world());
    // Taking a checkpoint updates it too, or what was spawned since the last propagation would show only on return.
    const auto store = [follower](World& /*world*/, std::string& /*bytes*/) { follower->update(); };
    const auto restore = [follower](World& /*world*/, std::string_view /*bytes*/) {
        follower->update();
        return Result<>{};
    };
    schedule.add_plugin_state({"orrery.spatial", store, restore});
}

} // namespace

void add_spatial_index(World& world) {
    if (!world.schemas().find<SpatialIndex>()) add_follower(world);
}

Plugin spatial_plugin() {
    return {"orrery.spatial", install};
}

} // namespace orrery
