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
    handles_ = nullptr;
    ++round_;
}

void CommandList::swap(CommandList& other) noexcept {
    std::swap(blocks_, other.blocks_);
    std::swap(free_, other.free_);
    std::swap(free_size_, other.free_size_);
    std::swap(handles_, other.handles_);
    std::swap(early_, other.early_);
    std::swap(ordinary_, other.ordinary_);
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

bool Barrier::apply_and_keep(CommandList& list, CommandList& kept) {
    CommandList::Chain applied;
    bool whole = true;
    try {
        for (CommandList::Chain* chain : {&list.early_, &list.ordinary_, &list.early_}) {
            while (Command* const command = chain->first) {
                const bool copied = command->apply_copy(world_, report_);
                if (!copied) command->apply(world_, report_);
                chain->pop()->next = nullptr;
                copied ? applied.append(command) : std::destroy_at(command);
                whole &= copied;
            }
        }
    } catch (...) {
        while (Command* const command = applied.pop()) std::destroy_at(command);
        list.clear();
        throw;
    }
    while (Command* const late = list.ordinary_.pop()) std::destroy_at(late);
    list.ordinary_ = applied;
    list.swap(kept);
    ++list.round_;
    return whole;
}

void Barrier::apply_again(CommandList& kept) {
    for (CommandList::Reserved* handle = kept.handles_; handle; handle = handle->earlier) handle->entity = {};
    for (const Command* command = kept.ordinary_.first; command; command = command->next)
        command->apply_copy(world_, report_);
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
