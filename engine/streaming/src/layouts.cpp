#include "layouts.h"

namespace orrery::detail {

void Layout::append(const ValueType& type, std::size_t offset, const SchemaTable& schemas) {
    switch (type.kind) {
    case ValueKind::Struct:
        for (const SchemaField& field : schemas.find(type.key)->fields) {
            if (!field.attributes.transient) append(*field.type, offset + field.offset, schemas);
        }
        return;
    case ValueKind::Array:
        for (std::size_t index = 0; index < type.count; ++index)
            append(*type.element, offset + index * type.element->size, schemas);
        return;
    case ValueKind::Vector:
    case ValueKind::Optional: {
        const auto element = std::make_shared<const Layout>(*type.element, schemas);
        has_entities_ = has_entities_ || element->has_entities_;
        has_assets_ = has_assets_ || element->has_assets_;
        return steps_.push_back({Step::Kind::List, offset, type.size, &type, element});
    }
    case ValueKind::EntityHandle:
    case ValueKind::AssetHandle:
        (type.kind == ValueKind::EntityHandle ? has_entities_ : has_assets_) = true;
        return steps_.push_back({Step::Kind::Reference, offset, type.size, &type, {}});
    case ValueKind::String: return steps_.push_back({Step::Kind::Text, offset, type.size, &type, {}});
    default:
        if (!steps_.empty() && steps_.back().kind == Step::Kind::Plain &&
            steps_.back().offset + steps_.back().size == offset) {
            steps_.back().size += type.size;
        } else {
            steps_.push_back({Step::Kind::Plain, offset, type.size, &type, {}});
        }
    }
}

void Layout::each_handle(void* object, HandleVisitor visit) const {
    if (has_entities_ || has_assets_) walk(nullptr, static_cast<std::byte*>(object), visit);
}

void Layout::hash(Hasher& hasher, void* object, HandleVisitor visit) const {
    walk(&hasher, static_cast<std::byte*>(object), visit);
}

void Layout::walk(Hasher* hasher, std::byte* object, HandleVisitor visit) const {
    for (const Step& step : steps_) {
        void* const value = object + step.offset;
        if (step.kind == Step::Kind::Reference) visit(*step.type, value);
        if (hasher && step.kind == Step::Kind::Plain) hasher->add_bytes(value, step.size);
        if (hasher && step.kind == Step::Kind::Text) hasher->add(*static_cast<const std::string*>(value));
        if (step.kind != Step::Kind::List) continue;
        if (!hasher && !step.element->has_entities_ && !step.element->has_assets_) continue;
        const auto [data, count] = step.type->elements(value);
        if (hasher) hasher->add(std::uint64_t{count});
        auto* const first = static_cast<std::byte*>(const_cast<void*>(data));
        for (std::size_t index = 0; index < count; ++index)
            step.element->walk(hasher, first + index * step.type->element->size, visit);
    }
}

} // namespace orrery::detail
