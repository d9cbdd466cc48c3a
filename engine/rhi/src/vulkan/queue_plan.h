#pragma once

#include "objects.h"

namespace orrery::rhi::vulkan {

struct QueueFamily {
    bool graphics = false;
    bool compute = false;
    bool transfer = false;
    bool presents = true;
    std::uint32_t queues = 1;
};

struct QueuePlace {
    std::uint32_t family = 0;
    std::uint32_t index = 0;

    friend bool operator==(QueuePlace, QueuePlace) = default;
};

using QueuePlan = std::array<QueuePlace, queue_count>;

/// Gives compute and transfer each the most specialised hardware queue that is free, or else the graphics queue.
/// Empty if no family can draw, dispatch and present.
inline std::optional<QueuePlan> plan_queues(std::vector<QueueFamily> families) {
    std::vector<std::uint32_t> taken(families.size());
    const auto take = [&](auto suits) -> std::optional<QueuePlace> {
        for (std::uint32_t at = 0; at < families.size(); ++at) {
            if (taken[at] < families[at].queues && suits(families[at])) return QueuePlace{at, taken[at]++};
        }
        return {};
    };
    const auto graphics = take([](QueueFamily each) { return each.graphics && each.compute && each.presents; });
    if (!graphics) return {};
    const auto take_compute = [&] {
        const auto own = take([](QueueFamily each) { return each.compute && !each.graphics; });
        return own ? own : take([](QueueFamily each) { return each.compute; });
    };
    const auto compute = take_compute();
    auto transfer = take([](QueueFamily each) { return each.transfer && !each.compute && !each.graphics; });
    if (!transfer) transfer = take_compute();
    return QueuePlan{*graphics, compute.value_or(*graphics), transfer.value_or(*graphics)};
}

} // namespace orrery::rhi::vulkan
