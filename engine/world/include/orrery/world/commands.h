#pragma once

#include <orrery/world/detail/command_list.h>

namespace orrery {

namespace detail {

/// A module whose assets can be spawned specialises this with `spawn(World&, Handle<Asset>, const Transform&)`.
template <class Asset>
struct Spawner;

} // namespace detail

/// An entity that a command will spawn. It gets its id at the barrier, which is what makes ids the same on any number
/// of workers. Until then, only the `Commands` that made it can refer to it; to store its handle, use `link`.
/// Using it with other `Commands`, or after the barrier, aborts.
class NewEntity {
private:
    friend class Commands;
    friend class CommandTarget;

    explicit NewEntity(detail::CommandList& list)
        : list_(&list), round_(list.round()), handle_(list.reserve_handle()) {}

    const detail::CommandList* list_;
    std::uint64_t round_;
    Entity* handle_;
};

/// An `Entity` or a `NewEntity`.
class CommandTarget {
public:
    CommandTarget(Entity entity = {}) : entity_(entity) {}
    CommandTarget(NewEntity entity) : list_(entity.list_), round_(entity.round_), spawned_(entity.handle_) {}

private:
    friend class Commands;

    Entity entity_;
    const detail::CommandList* list_ = nullptr;
    std::uint64_t round_ = 0;
    const Entity* spawned_ = nullptr;
};

/// Records changes of structure, which take effect at the next barrier in (system, shard, sequence) order.
///
/// A command for an entity that has ended, or that any system destroys at the same barrier, is dropped and counted.
/// One that the world refuses is counted with its reason. Either way, what it carried is released.
class Commands {
public:
    explicit Commands(detail::CommandList& list) : list_(&list) {}

    template <class... Components>
    NewEntity spawn(Components... components) const {
        const NewEntity entity(*list_);
        list_->record([handle = entity.handle_, ... values = std::move(components)](
                          World& world, CommandReport&) mutable { *handle = world.spawn(std::move(values)...); });
        return entity;
    }

    /// Spawns a model or a prefab, and gives its root the components. Refused unless the asset is ready by then.
    template <class Asset, class... Components>
    NewEntity spawn(Handle<Asset> asset, const Transform& placement, Components... components) const {
        const NewEntity entity(*list_);
        run([handle = entity.handle_, asset, placement,
             ... values = std::move(components)](World& world) mutable -> Result<> {
            const Result<Entity> root = detail::Spawner<Asset>::spawn(world, asset, placement);
            if (!root) return root.error();
            world.add(*handle = *root, std::move(values)...);
            return {};
        });
        return entity;
    }

    template <class... Components>
    NewEntity spawn_child(CommandTarget parent, Components... components) const {
        const NewEntity entity(*list_);
        on(parent, [handle = entity.handle_, ... values = std::move(components)](World& world, Entity found) mutable {
            *handle = world.spawn_child(found, std::move(values)...);
        });
        return entity;
    }

    /// The entity stays visible to every system until the barrier. Destroying it twice is harmless.
    void destroy(CommandTarget target, ChildPolicy children = ChildPolicy::Destroy) const;

    template <class... Components>
    void add(CommandTarget target, Components... components) const {
        on(target, [... values = std::move(components)](World& world, Entity entity) mutable {
            world.add(entity, std::move(values)...);
        });
    }

    template <class T>
    void remove(CommandTarget target) const {
        on(target, [](World& world, Entity entity) { world.remove<T>(entity); });
    }

    void set_active(CommandTarget target, bool active) const;

    /// A null parent detaches. A child put under a parent that ends at the same barrier ends with it.
    void set_parent(CommandTarget child, CommandTarget parent, KeepTransform keep = KeepTransform::Local) const;

    /// Stores the handle of `other` in a component of `target`: `commands.link(missile, &Homing::target, ship)`.
    /// Refused if `target` lacks the component by then.
    template <class Component>
    void link(CommandTarget target, Entity Component::* member, CommandTarget other) const {
        on(target, [member, linked = check(other)](World& world, Entity entity) -> Result<> {
            const Edit<Component> component = world.edit<Component>(entity);
            if (!component) return cannot_link(entity, type_key<Component>);
            (*component).*member = linked.get();
            return {};
        });
    }

    /// The same for a soft reference. `other` is given a persistent id if it has none.
    template <class Component>
    void link(CommandTarget target, SoftRef Component::* member, CommandTarget other) const {
        on(target, [member, linked = check(other)](World& world, Entity entity) -> Result<> {
            const Edit<Component> component = world.edit<Component>(entity);
            if (!component) return cannot_link(entity, type_key<Component>);
            const SoftRef reference{world.identify(linked.get())};
            (*component).*member = reference;
            return {};
        });
    }

    /// Calls `function(World&, Entity...)` at the barrier, with the handles of `targets`, whether or not they live.
    /// It may return a `Result<>`, whose failure counts as a refusal.
    template <class Function, std::convertible_to<CommandTarget>... Targets>
    void run(Function function, Targets... targets) const {
        list_->record([function = std::move(function), ... resolved = check(targets)](World& world,
                                                                                      CommandReport& report) mutable {
            invoke(report, function, world, resolved.get()...);
        });
    }

private:
    struct Deferred {
        Entity get() const { return spawned ? *spawned : entity; }

        Entity entity;
        const Entity* spawned;
    };

    Deferred check(CommandTarget target) const;
    static void refuse(CommandReport& report, const Error& error);
    static Error cannot_link(Entity entity, TypeKey component);

    template <class Function, class... Entities>
    static void invoke(CommandReport& report, Function& function, World& world, Entities... entities) {
        if constexpr (std::is_same_v<decltype(function(world, entities...)), Result<>>) {
            if (const Result<> result = function(world, entities...); !result) refuse(report, result.error());
        } else {
            function(world, entities...);
        }
    }

    /// Records `function(world, entity)`, to be dropped unless the entity outlives the barrier.
    template <class Function>
    void on(CommandTarget target, Function function) const {
        list_->record(
            [deferred = check(target), function = std::move(function)](World& world, CommandReport& report) mutable {
                const Entity entity = deferred.get();
                if (world.alive(entity) && !world.marked_for_destruction(entity)) {
                    invoke(report, function, world, entity);
                } else {
                    ++report.dropped;
                }
            });
    }

    detail::CommandList* list_;
};

/// Commands outside systems, for changing the structure from within a loop.
class CommandBuffer {
public:
    Commands commands() { return Commands(list_); }

    /// Carries out all that was recorded, and empties the buffer.
    CommandReport apply(World& world);

private:
    detail::CommandMemory memory_;
    detail::CommandList list_{memory_};
};

} // namespace orrery
