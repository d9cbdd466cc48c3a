#include "usage.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <format>
#include <fstream>
#include <ostream>

namespace soak {
namespace {

using namespace orrery;

struct Quantity {
    const char* name;
    bool is_memory;
};

constexpr std::array<Quantity, std::tuple_size_v<Usage>> quantities{
    {{"heap in use", true}, {"resident memory", true}, {"count of open files", false}, {"count of threads", false}}};

std::int64_t count_entries(const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
}

} // namespace

UsageSeries::UsageSeries(std::string name, std::size_t points, const Usage& allowed_growth)
    : name_(std::move(name)), allowed_growth_(allowed_growth) {
    points_.reserve(points);
}

void UsageSeries::measure() {
    malloc_trim(0); // Free pages that the allocator happens to keep would make resident memory jump about.
    const struct mallinfo2 heap = mallinfo2();
    std::int64_t mapped_pages = 0;
    std::int64_t resident_pages = 0;
    std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
    points_.push_back({static_cast<std::int64_t>(heap.uordblks + heap.hblkhd), resident_pages * sysconf(_SC_PAGESIZE),
                       count_entries("/proc/self/fd"), count_entries("/proc/self/task")});
}

std::int64_t UsageSeries::median(std::size_t third, std::size_t quantity) const {
    std::vector<std::int64_t> values;
    for (std::size_t point = points_.size() * third / 3; point < points_.size() * (third + 1) / 3; ++point)
        values.push_back(points_[point][quantity]);
    std::ranges::sort(values);
    return values[values.size() / 2];
}

Result<> UsageSeries::judge(std::ostream& out) const {
    const std::string title = std::format("{}, {} points", name_, points_.size());
    if (points_.size() < fewest_points) return out << '\n' << title << ": too few to judge\n", Result<>{};

    out << std::format("\n{:<36}{:>14}{:>14}{:>14}{:>14}\n", title, "first third", "second", "last", "may grow by");
    Result<> verdict;
    for (std::size_t index = 0; index < quantities.size(); ++index) {
        const Quantity& quantity = quantities[index];
        // A sanitizer has an allocator of its own, which holds freed memory back.
        if (quantity.is_memory && SOAK_SANITIZED) continue;
        const auto text = [&](std::int64_t value) {
            return quantity.is_memory ? std::format("{} KiB", value / 1024) : std::to_string(value);
        };
        out << std::format("  {:<34}{:>14}{:>14}{:>14}{:>14}\n", quantity.name, text(median(0, index)),
                           text(median(1, index)), text(median(2, index)), text(allowed_growth_[index]));
        if (const std::int64_t growth = median(2, index) - median(1, index); growth > allowed_growth_[index] && verdict)
            verdict =
                Error{std::format("{}: the {} does not level off; it grew by {}", name_, quantity.name, text(growth))};
    }
    return verdict;
}

} // namespace soak
