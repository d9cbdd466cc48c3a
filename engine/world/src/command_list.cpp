#include <orrery/world/detail/command_list.h>

#include "world_state.h"

#include <orrery/world/detail/world_access.h>

namespace orrery::detail {

std::size_t CommandMemory::size_class(std::size_t size) {
    return std::bit_width((size - 1) / smallest_block);
}

CommandMemory::Block& CommandMemory::take(std::size_t size) {
    const std::size_t index = size_class(size);
    const std::scoped_lock lock(mutex_);
    if (!free_[index]) {
        // Doubling leaves room for the ticks that need a little more than any before.
        const std::size_t batch = std::max<std::size_t>(made_[index], index == 0 ? 16 : 1);
        for (std::size_t made = 0; made < batch; ++made) {
            blocks_.push_back(
                std::make_unique<Block>(Block{AlignedVector<std::byte>(smallest_block << index), free_[index]}));
            free_[index] = blocks_.back().get();
            ++made_[index];
        }
    }
    return *std::exchange(free_[index], free_[index]->next);
}

void CommandMemory::give_back(Block* chain) {
    const std::scoped_lock lock(mutex_);
    while (Block* const block = chain) {
        chain = block->next;
        block->next = std::exchange(free_[size_class(block->bytes.size())], block);
    }
}

void* CommandList::allocate(std::size_t size, std::size_t alignment) {
    if (!std::align(alignment, size, free_, free_size_)) {
        CommandMemory::Block& block = memory_.take(size + alignment);
        block.next = std::exchange(blocks_, &block);
        free_ = block.bytes.data();
        free_size_ = block.bytes.size();
        std::align(alignment, size, free_, free_size_);
    }
    free_size_ -= size;
    return std::exchange(free_, static_cast<std::byte*>(free_) + size);
}

void CommandList::clear() {
    if (empty()) return;
    for (Chain* chain : {&early_, &ordinary_}) {
        while (Command* const command = chain->pop()) std::destroy_at(command);
    }
    memory_.give_back(std::exchange(blocks_, nullptr));
    free_ = nullptr;
    free_size_ = 0;
    ++round_;
}

Barrier::Barrier(World& world, CommandReport& report) : world_(world), report_(report) {
    ++WorldAccess::restructure(world).open_barriers;
}

Barrier::~Barrier() {
    WorldState& state = WorldAccess::state(world_);
    --state.open_barriers;
    state.destroy_marked();
}

void Barrier::mark(CommandList& list) {
    run(list, list.early_);
}

void Barrier::apply(CommandList& list) {
    run(list, list.ordinary_);
    run(list, list.early_); // Any that a command recorded while it ran.
    list.clear();
}

void Barrier::run(CommandList& list, CommandList::Chain& chain) {
    try {
        for (; chain.first; std::destroy_at(chain.pop())) chain.first->apply(world_, report_);
    } catch (...) {
        list.clear();
        throw;
    }
}

} // namespace orrery::detail
