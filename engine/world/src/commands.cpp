#include <orrery/world/commands.h>

#include "world_state.h"

#include <orrery/world/detail/world_access.h>

namespace orrery {

void Commands::destroy(CommandTarget target, ChildPolicy children) const {
    const Deferred deferred = check(target);
    // Marking first is what drops the other commands for the entity, whichever system comes first.
    const bool early = deferred.spawned == nullptr;
    list_->record(
        [deferred, children](World& world, CommandReport& report) {
            const Entity entity = deferred.get();
            if (!world.alive(entity) || world.marked_for_destruction(entity)) return ++report.dropped, void();
            detail::WorldAccess::state(world).mark_for_destruction(entity, children);
        },
        early);
}

void Commands::set_active(CommandTarget target, bool active) const {
    on(target, [active](World& world, Entity entity) { world.set_active(entity, active); });
}

void Commands::set_parent(CommandTarget child, CommandTarget parent, KeepTransform keep) const {
    list_->record([below = check(child), above = check(parent), keep](World& world, CommandReport& report) {
        const bool parent_ended = (above.spawned || above.entity) && !world.alive(above.get());
        if (parent_ended || !world.alive(below.get()) || world.marked_for_destruction(below.get())) {
            ++report.dropped;
        } else if (const Result<> result = world.set_parent(below.get(), above.get(), keep); !result) {
            refuse(report, result.error());
        }
    });
}

Commands::Deferred Commands::check(CommandTarget target) const {
    ORRERY_CHECK(!target.spawned_ || (target.list_ == list_ && target.round_ == list_->round()),
                 "a NewEntity works only with the Commands that made it, until the barrier; use link() to keep it");
    return {target.entity_, target.spawned_};
}

void Commands::refuse(CommandReport& report, const Error& error) {
    ++report.refused;
    if (report.messages.size() < CommandReport::max_messages) report.messages.push_back(error.message);
}

Error Commands::cannot_link(Entity entity, TypeKey component) {
    return {"cannot link entity " + to_string(entity) + ": it has no " + std::string(component->name)};
}

CommandReport CommandBuffer::apply(World& world) {
    CommandReport report;
    {
        detail::Barrier barrier(world, report);
        barrier.mark(list_);
        barrier.apply(list_);
    }
    return report;
}

} // namespace orrery
