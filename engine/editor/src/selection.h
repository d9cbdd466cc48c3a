#pragma once

#include <orrery/world/world.h>

#include <unordered_set>

namespace orrery::editor {

/// The entities that the user has chosen, in the order of choosing.
class Selection {
public:
    std::span<const Entity> entities() const { return order_; }
    /// The last one chosen, which the inspector shows. Null if there is none.
    Entity primary() const { return order_.empty() ? Entity{} : order_.back(); }
    bool empty() const { return order_.empty(); }
    bool contains(Entity entity) const { return members_.contains(entity); }

    /// Rises with each change.
    std::uint64_t version() const { return version_; }

    /// A null entity clears it.
    void set(Entity entity);
    void set(std::span<const Entity> entities);
    void add(Entity entity);
    void toggle(Entity entity);
    void clear() { set(Entity{}); }

    /// Those without a selected ancestor: what a move, a copy or a deletion applies to.
    std::vector<Entity> tops(const World& world) const;

    void drop_dead(const World& world);

private:
    std::vector<Entity> order_;
    std::unordered_set<Entity> members_;
    std::uint64_t version_ = 0;
};

} // namespace orrery::editor
