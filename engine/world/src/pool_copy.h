#pragma once

#include <orrery/world/detail/pool.h>

namespace orrery::detail {

inline bool copyable(const ComponentType& type) {
    return !type.destroy || type.copy_construct;
}

/// Turns the `had` objects at `to` into copies of the `count` at `from`. It assigns where it can, so that they keep
/// their own memory. A copy that throws ends the program, since half a restore cannot be undone.
void copy_objects(const ComponentType& type, void* to, std::size_t had, const void* from, std::size_t count) noexcept;

/// Owns copies of objects of one type.
class Copies {
public:
    explicit Copies(const ComponentType& type) : type_(type) {}
    ~Copies() { release(); }
    Copies(const Copies&) = delete;
    Copies& operator=(const Copies&) = delete;

    void assign(const void* from, std::size_t count);

    const ComponentType& type() const { return type_; }
    void* data() const { return bytes_; }
    std::size_t size() const { return count_; }

private:
    void release();

    const ComponentType& type_;
    void* bytes_ = nullptr;
    std::size_t count_ = 0;
    std::size_t capacity_ = 0;
};

/// As it is made, that of an empty pool.
struct PoolCopy {
    explicit PoolCopy(const ComponentType& type) : values(type) {}

    Copies values;
    std::vector<Entity> entities;
    std::vector<Row> holes; ///< In the order in which they will be filled.
    RowRuns runs;
    RowSet hidden;
    Row hidden_count = 0;
    std::vector<Tracker::Copy> trackers; ///< Those with a name.
};

/// Like `assign`, but with room to spare, so that what grows slowly seldom allocates.
template <class Vector, class Range>
void copy_into(Vector& to, const Range& from) {
    if (from.size() > to.capacity()) to.clear(), to.reserve(from.size() + from.size() / 2);
    to.assign(from.begin(), from.end());
}

} // namespace orrery::detail
