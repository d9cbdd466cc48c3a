#include <orrery/serialize/detail/remap.h>

#include <orrery/reflect/detail/objects.h>

namespace orrery::detail {

void each_leaf(AnyValue& value, FunctionRef<void(AnyValue&)> visit) {
    if (auto* const list = value.get<AnyValue::List>()) {
        for (AnyValue& element : *list) each_leaf(element, visit);
    } else if (auto* const record = value.get<FieldRecord>()) {
        for (const FieldRecord::Entry& entry : record->entries()) each_leaf(*record->find(entry.id), visit);
    } else {
        visit(value);
    }
}

void Remap::apply(AnyValue& value) const {
    each_leaf(value, [&](AnyValue& leaf) {
        if (auto* const hard = leaf.get<Entity>()) *hard = entity(*hard);
        if (auto* const soft = leaf.get<SoftRef>()) soft->id = id(soft->id);
        if (leaf.get<SceneId>() && !keeps_scenes) leaf = SceneId{};
    });
}

void Remap::apply(void* object, const ValueType& type, const SchemaTable& schemas) const {
    each_reference(object, type, schemas, [&](const ValueType& reference, void* place) {
        if (reference.kind == ValueKind::EntityHandle)
            *static_cast<Entity*>(place) = entity(*static_cast<Entity*>(place));
        if (reference.kind == ValueKind::SoftReference)
            static_cast<SoftRef*>(place)->id = id(static_cast<SoftRef*>(place)->id);
        if (reference.kind == ValueKind::SceneHandle && !keeps_scenes) *static_cast<SceneId*>(place) = {};
    });
}

} // namespace orrery::detail
