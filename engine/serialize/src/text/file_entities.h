#pragma once

#include "depth_first.h"
#include "report.h"

#include <orrery/serialize/detail/scene_data.h>

namespace orrery::detail::text {

/// The entities of one file: their handles, their hierarchy, and the names by which the file refers to them.
class FileEntities {
public:
    struct Entry {
        std::optional<Json> json; ///< None for a part that the file only mentions.
        PersistentId id;
        std::vector<PersistentId> path; ///< Empty unless it is a part.
        Entity entity;
        std::uint32_t parent = no_parent; ///< The number of its entry.
    };

    /// With `save`, entities keep their handles, and its slots are made to cover them.
    FileEntities(Json root, Continuation* save, const SceneLimits& limits, Report& report);

    /// The target of a reference that is not null. The first mention of a part adds an entry, as the last root.
    Entity resolve(Json reference);

    const Entry& operator[](std::uint32_t number) const { return entries_[number]; }
    /// The numbers of the entries, depth first.
    const std::vector<std::uint32_t>& listing() const { return listing_; }

private:
    void read_entry(Json json);
    void read_id(Json id, Entry& entry);
    void read_own_handle(Json handle, Entry& entry);
    void arrange();
    void give_handles();
    void check_count(Json where, std::size_t count) const;
    std::optional<std::uint32_t> find(Json reference);
    std::string describe_missing(std::string_view name);

    Continuation* save_;
    const SceneLimits& limits_;
    Report& report_;
    std::vector<Entry> entries_;
    std::vector<std::uint32_t> listing_;
    std::unordered_map<std::string_view, std::uint32_t> by_name_; ///< By id or path.
    std::unordered_map<std::uint32_t, std::pair<Entity, std::uint32_t>> by_written_slot_;
    std::size_t names_compared_ = 0;
};

} // namespace orrery::detail::text
