#pragma once

#include <orrery/core/detail/cache_line.h>
#include <orrery/world/command_report.h>
#include <orrery/world/world.h>

#include <mutex>

namespace orrery::detail {

/// Memory for the commands of many lists. It only grows, so a steady state allocates nothing. Thread-safe.
class CommandMemory {
public:
    struct Block {
        AlignedVector<std::byte> bytes;
        Block* next = nullptr;
    };

    Block& take(std::size_t size);
    void give_back(Block* chain);

private:
    static constexpr std::size_t smallest_block = 2048;

    static std::size_t size_class(std::size_t size);

    std::mutex mutex_;
    std::vector<std::unique_ptr<Block>> blocks_;
    std::array<Block*, 48> free_{};
    std::array<std::size_t, 48> made_{};
};

/// One deferred change.
class Command {
public:
    Command() = default;
    virtual ~Command() = default;
    Command(const Command&) = delete;
    Command& operator=(const Command&) = delete;

    virtual void apply(World& world, CommandReport& report) = 0;
    /// Applies a copy, so that it can be applied again. False, and nothing is done, if it cannot be copied.
    virtual bool apply_copy(World& world, CommandReport& report) const = 0;

    Command* next = nullptr;
};

/// The commands of one shard of one system, in the order in which they were recorded.
class alignas(cache_line) CommandList {
public:
    explicit CommandList(CommandMemory& memory) : memory_(memory) {}
    ~CommandList() { clear(); }
    CommandList(const CommandList&) = delete;
    CommandList& operator=(const CommandList&) = delete;

    /// Records `function(world, report)`. Early commands run before all ordinary ones of the same barrier.
    template <class Function>
    void record(Function function, bool early = false) {
        struct Call final : Command {
            explicit Call(Function&& moved) : function(std::move(moved)) {}
            void apply(World& world, CommandReport& report) override { function(world, report); }
            bool apply_copy([[maybe_unused]] World& world, [[maybe_unused]] CommandReport& report) const override {
                if constexpr (std::is_copy_constructible_v<Function>) Function{function}(world, report);
                return std::is_copy_constructible_v<Function>;
            }
            Function function;
        };
        (early ? early_ : ordinary_).append(::new (allocate(sizeof(Call), alignof(Call))) Call(std::move(function)));
    }

    /// Room for the handle of an entity that is yet to be spawned. Lasts until `clear`.
    Entity* reserve_handle() {
        handles_ = ::new (allocate(sizeof(Reserved), alignof(Reserved))) Reserved{{}, handles_};
        return &handles_->entity;
    }

    bool empty() const { return blocks_ == nullptr; }

    /// Destroys the commands, and with them what they carry.
    void clear();

    /// Trades commands with a list that has the same memory. Each keeps its round.
    void swap(CommandList& other) noexcept;

    /// How often the list has been cleared.
    std::uint64_t round() const { return round_; }

private:
    friend class Barrier;

    struct Chain {
        void append(Command* command) {
            (first ? last->next : first) = command;
            last = command;
        }
        Command* pop() { return first ? std::exchange(first, first->next) : nullptr; }

        Command* first = nullptr;
        Command* last = nullptr;
    };

    struct Reserved {
        Entity entity;
        Reserved* earlier;
    };

    void* allocate(std::size_t size, std::size_t alignment);

    CommandMemory& memory_;
    CommandMemory::Block* blocks_ = nullptr;
    void* free_ = nullptr;
    std::size_t free_size_ = 0;
    Reserved* handles_ = nullptr;
    Chain early_;
    Chain ordinary_;
    std::uint64_t round_ = 0;
};

/// Applies lists as one change of structure: `mark` each, then `apply` each in the same order. The marked entities
/// end with the barrier.
class Barrier {
public:
    Barrier(World& world, CommandReport& report);
    ~Barrier();
    Barrier(const Barrier&) = delete;
    Barrier& operator=(const Barrier&) = delete;

    void mark(CommandList& list);
    /// Clears the list, also if a command throws.
    void apply(CommandList& list);

    /// Marks and applies a list that has the barrier to itself, and moves its commands to `kept`, which is empty.
    /// False if one of them could not be copied, and so is missing there.
    bool apply_and_keep(CommandList& list, CommandList& kept);
    void apply_again(CommandList& kept);

private:
    void run(CommandList& list, CommandList::Chain& chain);

    World& world_;
    CommandReport& report_;
};

} // namespace orrery::detail
