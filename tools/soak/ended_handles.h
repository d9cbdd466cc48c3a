#pragma once

#include <orrery/core/entity.h>
#include <orrery/core/random.h>
#include <orrery/core/result.h>

#include <vector>

namespace orrery {
class World;
}

namespace soak {

/// Samples of one world's entity and asset handles that have ended. It takes the same memory from first to last.
class EndedHandles {
public:
    explicit EndedHandles(orrery::RandomStream random) : random_(random) {}

    void add_entity(orrery::Entity entity);
    void add_asset(std::uint64_t bits);

    /// Follows a few living entities, and adds those that have ended since the last call, for whatever reason.
    void follow(const orrery::World& world);

    /// Fails if one resolves. Each call tries the next stretch of the samples, or all of them.
    orrery::Result<> check(const orrery::World& world, bool all);

    std::uint64_t entities() const { return entities_added_; }
    std::uint64_t assets() const { return assets_added_; }

private:
    static constexpr std::size_t kept = 4096;

    static std::size_t place_for(std::uint64_t added);

    orrery::RandomStream random_;
    std::vector<orrery::Entity> followed_ = std::vector<orrery::Entity>(32);
    std::vector<orrery::Entity> entities_ = std::vector<orrery::Entity>(kept);
    std::vector<std::uint64_t> assets_ = std::vector<std::uint64_t>(kept);
    std::uint64_t entities_added_ = 0;
    std::uint64_t assets_added_ = 0;
    std::size_t next_checked_ = 0;
};

} // namespace soak
