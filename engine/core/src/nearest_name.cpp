#include <orrery/core/nearest_name.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace orrery {
namespace {

char lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

std::size_t edit_distance(std::string_view first, std::string_view second) {
    std::vector<std::size_t> costs(second.size() + 1);
    std::iota(costs.begin(), costs.end(), std::size_t{0});
    for (const char letter : first) {
        std::size_t diagonal = costs[0]++;
        for (std::size_t at = 1; at < costs.size(); ++at) {
            const std::size_t replaced = diagonal + (lower(letter) == lower(second[at - 1]) ? 0 : 1);
            diagonal = costs[at];
            costs[at] = std::min({replaced, costs[at] + 1, costs[at - 1] + 1});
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

} // namespace orrery
