#pragma once

#include <cstdint>
#include <ranges>
#include <span>
#include <vector>

namespace orrery::detail::text {

inline constexpr std::uint32_t no_parent = 0xFFFF'FFFF;

/// The order in which a file lists entities, which are numbered from 0. `sequence` has each of them once, and gives the
/// order of roots and of siblings. Those in or below a cycle are left out.
inline std::vector<std::uint32_t> depth_first(std::span<const std::uint32_t> parents,
                                              std::span<const std::uint32_t> sequence) {
    constexpr std::uint32_t none = no_parent;
    std::vector<std::uint32_t> first_child(parents.size(), none);
    std::vector<std::uint32_t> next_sibling(parents.size(), none);
    std::uint32_t first_root = none;
    for (const std::uint32_t entity : std::views::reverse(sequence)) {
        std::uint32_t& first = parents[entity] == no_parent ? first_root : first_child[parents[entity]];
        next_sibling[entity] = first;
        first = entity;
    }
    std::vector<std::uint32_t> order;
    for (std::vector<std::uint32_t> pending{first_root}; !pending.empty();) {
        const std::uint32_t entity = pending.back();
        pending.pop_back();
        if (entity == none) continue;
        order.push_back(entity);
        pending.push_back(next_sibling[entity]);
        pending.push_back(first_child[entity]);
    }
    return order;
}

} // namespace orrery::detail::text
