#pragma once

#include <orrery/core/result.h>
#include <orrery/world/detail/structure.h>

namespace orrery::detail {

/// Finds entities in `Structure::entities`.
class Roster {
public:
    static constexpr std::uint32_t absent = ~std::uint32_t{0};
    /// A slot that is retired takes no room in a file, but does in memory.
    static constexpr std::uint64_t most_retired = 1 << 20;

    /// Fails unless the handles are ones that a scene can have or, with a `world`, a save. Borrows `structure`.
    static Result<Roster> make(const Structure& structure, const Continuation* world, std::uint32_t most_slots);

    /// `absent` unless it is living.
    std::uint32_t position(Entity entity) const {
        if (slots_.empty()) return entity.bits() < size_ ? entity.index() : absent;
        if (entity.index() >= slots_.size()) return absent;
        const Slot slot = slots_[entity.index()];
        return slot.generation == entity.generation() ? slot.position : absent;
    }

    /// Whether each is living and named once and, outside a save, they follow the table. The error follows the name of
    /// the array.
    Result<> check_subset(std::span<const Entity> entities);

    bool is_table(std::span<const Entity> entities) const {
        return entities.data() == structure_->entities.data() && entities.size() == size_;
    }

    /// For errors: by id if it has one. Takes linear time.
    std::string describe(Entity entity) const;

private:
    struct Slot {
        std::uint32_t generation = Entity().generation();
        std::uint32_t position = absent;
    };

    Roster(const Structure& structure, bool save)
        : structure_(&structure), size_(structure.entities.size()), save_(save) {}

    Result<> index_slots(const Continuation& world);

    const Structure* structure_;
    std::size_t size_;
    bool save_;
    /// Empty if the entity at position n is {n, 0}, as in every scene and in a world where none has ended.
    std::vector<Slot> slots_;
    /// By position, the last call of `check_subset` that met it. A call so costs nothing for those that it does not.
    std::vector<std::uint32_t> met_in_;
    std::uint32_t calls_ = 0;
};

} // namespace orrery::detail
