#pragma once

#include <orrery/core/handle.h>

#include <optional>
#include <utility>
#include <vector>

namespace orrery::detail {

/// Owns values and names them by `Handle<Tag>`. Pointers to values last until the next `insert`.
template <class Value, class Tag = Value>
class SlotMap {
public:
    /// A slot is retired after `last_generation`. Only tests have reason to narrow it.
    explicit SlotMap(std::uint32_t last_generation = Handle<Tag>::last_generation)
        : last_generation_(last_generation) {}

    Handle<Tag> insert(Value value) {
        if (free_.empty()) {
            slots_.emplace_back();
            free_.push_back(static_cast<std::uint32_t>(slots_.size() - 1));
        }
        const std::uint32_t index = free_.back();
        slots_[index].value.emplace(std::move(value));
        free_.pop_back();
        return {index, slots_[index].generation};
    }

    /// Destroys the value. False if the handle was stale.
    bool erase(Handle<Tag> handle) {
        if (!find(handle)) return false;
        Slot& slot = slots_[handle.index()];
        slot.value.reset();
        if (slot.generation < last_generation_) {
            ++slot.generation;
            free_.push_back(handle.index());
        }
        return true;
    }

    /// Null if the handle is stale.
    const Value* find(Handle<Tag> handle) const {
        if (handle.index() >= slots_.size()) return nullptr;
        const Slot& slot = slots_[handle.index()];
        return slot.generation == handle.generation() && slot.value ? &*slot.value : nullptr;
    }
    Value* find(Handle<Tag> handle) { return const_cast<Value*>(std::as_const(*this).find(handle)); }

    /// The handle of the value in a slot, or null if it has none.
    Handle<Tag> handle_at(std::uint32_t index) const {
        return index < slots_.size() && slots_[index].value ? Handle<Tag>{index, slots_[index].generation}
                                                            : Handle<Tag>{};
    }

    /// Calls `visit(handle, value)` in slot order.
    template <class Visit>
    void each(Visit visit) const {
        for (std::uint32_t index = 0; index < slots_.size(); ++index) {
            if (const Handle<Tag> handle = handle_at(index)) visit(handle, *slots_[index].value);
        }
    }

    struct Slot {
        std::optional<Value> value;
        std::uint32_t generation = 0;
    };

    /// The whole state, for saving. The last of the free slots is reused first.
    const std::vector<Slot>& slots() const { return slots_; }
    const std::vector<std::uint32_t>& free_slots() const { return free_; }
    void restore(std::vector<Slot> slots, std::vector<std::uint32_t> free_slots) {
        slots_ = std::move(slots);
        free_ = std::move(free_slots);
    }

private:
    std::vector<Slot> slots_;
    std::vector<std::uint32_t> free_;
    std::uint32_t last_generation_;
};

} // namespace orrery::detail
