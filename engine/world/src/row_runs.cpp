#include <orrery/world/detail/row_runs.h>

namespace orrery::detail {

// By a page of the sparse set at a time, so that it allocates only when that does.
void RowRuns::grow(std::uint32_t index) {
    constexpr std::size_t page = 4096;
    runs_.resize((index / page + 1) * (page / length));
}

void RowRuns::try_run(const Entity* entities, Row first) {
    const Entity leader = entities[first];
    std::uint64_t strays = 0;
    for (std::uint64_t at = 0; at < length; ++at) strays |= (entities[first + at].bits() - at) ^ leader.bits();
    if (strays == 0) runs_[leader.index() / length] = {leader.generation(), first};
}

} // namespace orrery::detail
