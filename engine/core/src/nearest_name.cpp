#include <orrery/core/detail/nearest_name.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace orrery::detail {
namespace {

char lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// Insertions, deletions, replacements and swaps of neighbours, whatever the case.
std::size_t edit_distance(std::string_view first, std::string_view second) {
    const auto same = [&](std::size_t row, std::size_t at) { return lower(first[row - 1]) == lower(second[at - 1]); };
    std::vector<std::size_t> costs(second.size() + 1);
    std::iota(costs.begin(), costs.end(), std::size_t{0});
    std::vector<std::size_t> above = costs;
    std::vector<std::size_t> two_above = costs;
    for (std::size_t row = 1; row <= first.size(); ++row) {
        two_above.swap(above);
        above.swap(costs);
        costs[0] = row;
        for (std::size_t at = 1; at < costs.size(); ++at) {
            costs[at] = std::min({above[at - 1] + (same(row, at) ? 0 : 1), above[at] + 1, costs[at - 1] + 1});
            if (row > 1 && at > 1 && same(row, at - 1) && same(row - 1, at))
                costs[at] = std::min(costs[at], two_above[at - 2] + 1);
        }
    }
    return costs.back();
}

} // namespace

std::string suggest_name(std::string_view unknown, std::span<const std::string_view> known) {
    if (known.empty()) return {};
    constexpr std::size_t longest_compared = 128;
    unknown = unknown.substr(0, longest_compared);
    const auto distance = [&](std::string_view name) {
        name = name.substr(0, longest_compared);
        const std::string_view bare = name.substr(name.find_last_of(".:") + 1);
        return std::min(edit_distance(unknown, name), edit_distance(unknown, bare));
    };
    return "; did you mean \"" + std::string(*std::ranges::min_element(known, {}, distance)) + "\"?";
}

} // namespace orrery::detail
