#pragma once

#include <orrery/events/detail/log.h>

#include <array>
#include <bit>
#include <memory>

namespace orrery::detail {

/// The memory of all events, in blocks. A block holds events of one type from one sender; the types, the senders and
/// the payloads lie in separate arrays. Any thread may call.
///
/// It begins with 8 MiB, which nobody touches before the producer that claims a block. It doubles if that runs out,
/// so how the blocks fell never decides an overflow; the channels' limits bound it.
class Arena {
public:
    static constexpr std::size_t block_bytes = 8192;

    struct alignas(cache_line) Header {
        std::atomic<std::uint32_t> published = 0; ///< How many events an outside sender has written.
        BlockIndex link = no_block;               ///< For the one list that the block is in.
    };

    Arena() { add_segment(0); }

    /// A block of the lane's own, or a new one. Only the lane's owner calls this.
    BlockIndex take(Lane& lane, EventLog& type);
    void give_back(BlockIndex block) const;

    EventLog& type(BlockIndex block) const { return *at(block, &Segment::types); }
    Lane& sender(BlockIndex block) const { return *at(block, &Segment::senders); }
    Header& header(BlockIndex block) const { return at(block, &Segment::headers); }
    std::byte* payload(BlockIndex block) const { return at(block, &Segment::payloads).bytes.data(); }

private:
    static constexpr std::uint32_t first_segment_blocks = 1024;

    struct alignas(cache_line) Payload {
        std::array<std::byte, block_bytes> bytes;
    };

    struct Segment {
        std::unique_ptr<EventLog*[]> types;
        std::unique_ptr<Lane*[]> senders;
        std::unique_ptr<Header[]> headers;
        std::unique_ptr<Payload[]> payloads;
    };

    static unsigned segment_of(BlockIndex block) { return std::bit_width(block / first_segment_blocks + 1) - 1; }

    template <class Element>
    Element& at(BlockIndex block, std::unique_ptr<Element[]> Segment::* array) const {
        const unsigned segment = segment_of(block);
        return (segments_[segment].*array)[block - ((1U << segment) - 1) * first_segment_blocks];
    }

    void add_segment(unsigned last);

    std::array<Segment, 22> segments_;
    /// Stored with release after a segment is made, and acquired by whoever claims a block of it.
    std::atomic<unsigned> segment_count_ = 0;
    std::mutex growing_;
    alignas(cache_line) std::atomic<BlockIndex> claimed_ = 0; // Only hands out numbers.
};

} // namespace orrery::detail
