#pragma once

#include <orrery/snapshot/snapshot.h>

#include <mutex>

namespace orrery::detail {

/// The memory of all pages of poses. What is reserved is not touched until it is needed.
class PosePages {
public:
    /// One task's pages. It first gives those that it has done with, and goes to the shared ones only for the
    /// difference, so where the same things move on every tick the tasks never meet.
    class Hand {
    public:
        static constexpr std::size_t capacity = 512;

        explicit Hand(PosePages& shared) : shared_(shared) {}
        ~Hand();
        Hand(const Hand&) = delete;
        Hand& operator=(const Hand&) = delete;

        void give(PosePage* page) { pages_[end_++] = page; }
        /// Call it once, after the last `give`.
        void prepare(std::size_t takes);
        /// In the order in which they were given. The caller writes all of the page.
        PosePage* take() { return pages_[next_++]; }

    private:
        PosePages& shared_;
        std::size_t next_ = 0;
        std::size_t end_ = 0;
        std::array<PosePage*, capacity> pages_;
    };

    // These are for a thread that runs alone.
    void reserve(std::size_t count);
    PosePage* take();
    void give(PosePage* page) { free_.push_back(page); }

private:
    struct alignas(PosePage) Room {
        std::byte bytes[sizeof(PosePage)];
    };

    std::mutex mutex_; // Among hands.
    std::vector<std::unique_ptr<Room[]>> chunks_;
    std::vector<std::span<Room>> unused_; // What is left of each chunk.
    std::vector<PosePage*> free_;         // These have been used, and go first.
    std::size_t capacity_ = 0;
};

/// What a page is to hold: for each lane, where its matrix is now.
struct PoseSources {
    std::array<const WorldTransform*, PosePage::lanes> matrices;
    std::array<std::uint32_t, PosePage::lanes> generations;
    std::array<std::uint32_t, PosePage::lanes> snapped;
};

void write_page(PosePage& page, const PoseSources& sources);

/// The same past the caches, which spares reading the page first and leaves the world in them. Other threads may read
/// it after `finish_streaming`.
void stream_page(PosePage& page, const PoseSources& sources);
void finish_streaming();

} // namespace orrery::detail
