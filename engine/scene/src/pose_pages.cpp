#include "pose_pages.h"

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace orrery::detail {

PosePages::Hand::~Hand() {
    if (next_ == end_) return;
    const std::scoped_lock lock(shared_.mutex_);
    while (end_ > next_) shared_.give(pages_[--end_]);
}

void PosePages::Hand::prepare(std::size_t takes) {
    if (takes <= end_) return;
    const std::scoped_lock lock(shared_.mutex_);
    while (end_ < takes) give(shared_.take());
}

void PosePages::reserve(std::size_t count) {
    if (count <= capacity_) return;
    const std::size_t added = std::max(count - capacity_, capacity_ / 4);
    free_.reserve(capacity_ + added);
    unused_.reserve(chunks_.size() + 1);
    chunks_.push_back(std::make_unique_for_overwrite<Room[]>(added));
    unused_.emplace_back(chunks_.back().get(), added);
    capacity_ += added;
}

PosePage* PosePages::take() {
    if (!free_.empty()) {
        PosePage* const page = free_.back();
        free_.pop_back();
        return page;
    }
    if (unused_.empty()) reserve(capacity_ + 1);
    Room* const room = unused_.back().data();
    unused_.back() = unused_.back().subspan(1);
    if (unused_.back().empty()) unused_.pop_back();
    return reinterpret_cast<PosePage*>(room);
}

void write_page(PosePage& page, const PoseSources& sources) {
    for (std::uint32_t lane = 0; lane < PosePage::lanes; ++lane) page.matrices[lane] = *sources.matrices[lane];
    page.generations = sources.generations;
    page.snapped = sources.snapped;
}

void stream_page(PosePage& page, const PoseSources& sources) {
    namespace hn = hwy::HWY_NAMESPACE;
    const auto stream = []<class T>(T& target, const T& source) {
        constexpr hn::Full128<std::uint8_t> bytes;
        for (std::size_t at = 0; at < sizeof(T); at += hn::Lanes(bytes)) {
            hn::Stream(hn::LoadU(bytes, reinterpret_cast<const std::uint8_t*>(&source) + at), bytes,
                       reinterpret_cast<std::uint8_t*>(&target) + at);
        }
    };
    for (std::uint32_t lane = 0; lane < PosePage::lanes; ++lane) stream(page.matrices[lane], *sources.matrices[lane]);
    stream(page.generations, sources.generations);
    stream(page.snapped, sources.snapped);
}

void finish_streaming() {
    hwy::FlushStream();
}

} // namespace orrery::detail
HWY_AFTER_NAMESPACE();
