#pragma once

#include <orrery/world/world.h>

namespace orrery::detail {

/// All that one world holds, row for row, apart from the resources without a schema. It keeps its memory from one
/// `take` to the next. The world must outlive it.
class WorldCopy {
public:
    explicit WorldCopy(World& world);
    ~WorldCopy();

    /// Fails, and changes nothing, if a type in use cannot be copied.
    Result<> take();

    /// After a `take`. Starts a new epoch. Readers of changes without a name see all that was as removed, and all
    /// that is as added.
    void restore();

private:
    struct Parts;

    World& world_;
    std::unique_ptr<Parts> parts_;
};

} // namespace orrery::detail
