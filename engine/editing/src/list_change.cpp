// An `AnyValue` lacks the transient members of a struct, and those that its schema leaves out. So the elements of a
// list are moved as the objects that they are.

#include "asset_holds.h"
#include "changes.h"

#include <orrery/reflect/detail/objects.h>
#include <orrery/reflect/detail/validate.h>
#include <orrery/world/detail/undoing.h>
#include <orrery/world/detail/world_access.h>

#include <cstring>
#include <format>

namespace orrery::detail {
namespace {

/// What a place held. One member is in use.
struct LooseElement {
    LooseComponent object;           ///< A struct.
    std::vector<LooseElement> inner; ///< The elements of what has structs within it.
    std::optional<AnyValue> value;   ///< Anything else.
};

bool has_struct_within(const ValueType& type) {
    return type.kind == ValueKind::Struct || (type.element && has_struct_within(*type.element));
}

const ComponentType& struct_type(const World& world, const ValueType& type) {
    return *world.schemas().object_type(*world.schemas().find(type.key)).component;
}

void* element_at(void* list, const ValueType& type, std::size_t index) {
    return static_cast<std::byte*>(const_cast<void*>(type.elements(list).data)) + index * type.element->size;
}

LooseElement take_element(const World& world, void* place, const ValueType& type, bool copy);

std::vector<LooseElement> take_elements(const World& world, void* list, const ValueType& type, bool copy) {
    std::vector<LooseElement> taken(type.elements(list).count);
    for (std::size_t index = 0; index < taken.size(); ++index)
        taken[index] = take_element(world, element_at(list, type, index), *type.element, copy);
    return taken;
}

LooseElement take_element(const World& world, void* place, const ValueType& type, bool copy) {
    if (!has_struct_within(type)) return {.value = read_value(place, type, world.schemas())};
    if (type.kind != ValueKind::Struct) return {.inner = take_elements(world, place, type, copy)};
    const ComponentType& component = struct_type(world, type);
    return {.object = copy ? copy_loose(world, component, place) : move_component(component, place)};
}

void put_element(const World& world, void* place, const ValueType& type, LooseElement element) {
    if (element.value) return copy_value(place, type, *element.value, world.schemas());
    if (element.object) {
        const ComponentType& component = struct_type(world, type);
        if (!component.move_construct) return void(std::memcpy(place, element.object->at(0), component.size));
        component.destroy(place);
        return component.move_construct(place, element.object->at(0));
    }
    if (type.refill) type.refill(place, element.inner.size());
    for (std::size_t index = 0; index < element.inner.size(); ++index)
        put_element(world, element_at(place, type, index), *type.element, std::move(element.inner[index]));
}

/// A list of an entity or a resource, wherever it lies at the moment.
struct ListInWorld {
    /// An optional and what it holds have one path.
    const ValueType& type() const {
        return accessor.type().kind == ValueKind::Optional ? *accessor.type().element : accessor.type();
    }

    Error refusal(const std::string& cause) const {
        const std::string owner = entity ? "entity " + describe(world, entity) + ", " : "resource ";
        return {owner + accessor.schema().name + '.' + accessor.path() + cause};
    }

    Result<AnyValue> read() const {
        Result<AnyValue> value = entity ? accessor.get(entity) : accessor.get_resource();
        return value && value->is_null() ? refusal(": it is empty") : std::move(value);
    }

    /// Null for a resource.
    Pool* pool() const { return entity ? WorldAccess::find_pool(world, accessor.schema().type->key) : nullptr; }

    /// Once `read` has passed.
    void* place() const {
        const ValueType& whole = *accessor.schema().type;
        void* const object = entity ? find_component(*pool(), entity) : WorldAccess::find_resource(world, whole.key);
        void* const found = follow_path(object, &whole, accessor.path(), world.schemas());
        return accessor.type().kind == ValueKind::Optional ? element_at(found, accessor.type(), 0) : found;
    }

    World& world;
    Accessor accessor;
    Entity entity;
};

class ListChange final : public Change {
public:
    ListChange(ListInWorld list, std::size_t count, std::optional<std::size_t> from, std::optional<std::size_t> to,
               LooseElement outside)
        : list_(std::move(list)), count_(count), from_(from), to_(to), outside_(std::move(outside)) {}

    Result<> foresee(Forecast& forecast) const override { return forecast.need(list_.entity); }

    Result<> trade() override {
        World& world = list_.world;
        Result<AnyValue> before = list_.read();
        if (!before) return before.error();
        // Else the indices would name other elements.
        if (const std::size_t count = before->as<AnyValue::List>().size(); count != count_)
            return list_.refusal(std::format(": its length has changed from {} to {}", count_, count));

        holds_.clear();
        if (!to_) holds_.add(world, before->as<AnyValue::List>()[*from_]);
        void* const place = list_.place();
        std::vector<LooseElement> elements = take_elements(world, place, list_.type(), false);
        const auto at = [&](std::size_t index) { return elements.begin() + static_cast<std::ptrdiff_t>(index); };
        if (from_) {
            outside_ = std::move(elements[*from_]);
            elements.erase(at(*from_));
        }
        if (to_) elements.insert(at(*to_), std::exchange(outside_, {}));
        count_ = elements.size();
        std::swap(from_, to_);
        put_element(world, place, list_.type(), {.inner = std::move(elements)});

        if (Pool* const pool = list_.pool()) pool->mark(pool->find_row(list_.entity));
        const AnyValue after = *list_.read();
        tell_observers(world, {list_.accessor, list_.entity, *before, after});
        return {};
    }

    bool renumbers() const override { return true; }

private:
    ListInWorld list_;
    std::size_t count_;
    std::optional<std::size_t> from_;
    std::optional<std::size_t> to_;
    LooseElement outside_; // While the list lacks it.
    AssetHolds holds_;
};

} // namespace

Result<std::unique_ptr<Change>> list_change(World& world, const Accessor& list, Entity entity,
                                            const ElementMove& move) {
    ListInWorld target{world, list, entity};
    const ValueType& type = target.type();
    if (type.kind != ValueKind::Vector) return target.refusal(": it is no list whose length can change");
    if (list.attributes().read_only) return target.refusal(": it is read-only");
    const Result<AnyValue> present = target.read();
    if (!present) return present.error();
    const std::size_t count = present->as<AnyValue::List>().size();
    const bool grows = !move.from || move.copied;
    if ((move.from && *move.from >= count) || (move.to && *move.to >= count + (grows ? 1 : 0)))
        return target.refusal(std::format(": it has {} elements", count));

    LooseElement entering;
    if (move.copied) {
        entering = take_element(world, element_at(target.place(), type, *move.from), *type.element, true);
    } else if (grows) {
        Result<AnyValue> valid = validate(move.fresh, {}, *type.element, list.attributes(), world.schemas());
        if (!valid) return target.refusal(within_element(*move.to, valid.error()).message);
        entering.value = *std::move(valid);
    }
    return std::unique_ptr<Change>(std::make_unique<ListChange>(
        std::move(target), count, grows ? std::nullopt : move.from, move.to, std::move(entering)));
}

} // namespace orrery::detail
