#pragma once

#include <orrery/core/entity.h>

#include <entt/entity/sparse_set.hpp>

#include <algorithm>
#include <cstring>
#include <span>

namespace orrery::detail {

/// Makes a set without holes begin with `wanted(row)` for each of `rows`, and leaves the rest behind them. Only the
/// rows that differ from `rows` cost more than a comparison. `append(entity)` adds one whose index the set lacks.
template <class Wanted, class Append>
void arrange(entt::basic_sparse_set<Entity>& set, std::span<const Entity> rows, Wanted wanted, Append append) {
    constexpr std::size_t stride = 32;
    for (std::size_t first = 0; first < rows.size(); first += stride) {
        const std::size_t end = std::min(first + stride, rows.size());
        if (end <= set.size() && std::memcmp(set.data() + first, &rows[first], (end - first) * sizeof(Entity)) == 0)
            continue;
        for (std::size_t row = first; row < end; ++row) {
            if (row < set.size() && set.data()[row] == rows[row]) continue;
            const Entity entity = wanted(row);
            Entity(entity.index(), set.current(entity)) ? void(set.bump(entity)) : void(append(entity));
            set.swap_elements(set.data()[row], entity);
        }
    }
}

} // namespace orrery::detail
