#include <orrery/world/detail/row_runs.h>

namespace orrery::detail {

void RowRuns::clear() {
    offsets_.clear();
    reach_ = count_ = 0;
}

void RowRuns::look_for_run(std::span<const Entity> entities, Row last) {
    // It grows by a page of the sparse set, so that it allocates only when that does.
    constexpr std::size_t page = 4096;
    const std::uint32_t index = entities[last].index();
    if (index / length >= offsets_.size()) offsets_.resize((index / page + 1) * (page / length), no_run);

    const std::uint64_t offset = entities[last].bits() - last;
    bool whole = index % length == length - 1 && last >= length - 1;
    for (Row back = 1; whole && back < length; ++back) whole = entities[last - back].bits() - (last - back) == offset;
    set(index / length, whole ? offset : no_run, entities.size());
}

void RowRuns::set(std::size_t run, std::uint64_t offset, std::size_t rows) {
    count_ -= offsets_[run] != no_run ? 1 : 0;
    count_ += offset != no_run ? 1 : 0;
    offsets_[run] = offset;
    const bool worthwhile = std::size_t{count_} * length * 4 >= rows;
    reach_ = worthwhile ? static_cast<std::uint32_t>(offsets_.size() * length) : 0;
}

} // namespace orrery::detail
