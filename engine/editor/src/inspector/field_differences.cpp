#include "field_differences.h"

#include <algorithm>
#include <cstring>

namespace orrery::editor {
namespace {

bool look_alike(const void* first, const void* second, const ValueType& type) {
    if (!first || !second) return first == second;
    if (type.kind == ValueKind::String)
        return *static_cast<const std::string*>(first) == *static_cast<const std::string*>(second);
    if (type.refill) return type.elements(first).count == type.elements(second).count;
    return std::memcmp(first, second, type.size) == 0;
}

} // namespace

bool FieldDifferences::differs(const Workspace& space, const FieldPlace& place) {
    const std::span<const Entity> entities = space.selection.entities();
    if (entities.size() < 2) return false;
    if (std::exchange(selection_, space.selection.version()) != space.selection.version()) searches_.clear();

    // An optional and what it holds have one path.
    Search& search = searches_[place.name() + (place.type->kind == ValueKind::Optional ? "?" : "")];
    if (search.next == entities.size()) {
        if (search.revision == space.revision()) return search.differs;
        search.next = 0;
    }
    if (search.next == 0) search.revision = space.revision();

    const void* const own = place.in(find_object(space.world, space.selection.primary(), *place.schema));
    const std::span<const Entity> some = entities.subspan(search.next, std::min(slice, entities.size() - search.next));
    const bool found = std::ranges::any_of(some, [&](Entity entity) {
        const void* const object = find_object(space.world, entity, *place.schema);
        return object && !look_alike(own, place.in(object), *place.type);
    });
    search.next = found ? entities.size() : search.next + some.size();
    if (search.next == entities.size()) search.differs = found;
    return search.differs;
}

} // namespace orrery::editor
