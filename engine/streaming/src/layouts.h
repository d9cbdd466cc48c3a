#pragma once

#include <orrery/core/function_ref.h>
#include <orrery/core/hash.h>
#include <orrery/reflect/schema.h>

namespace orrery::detail {

/// The saved fields of a type as a flat list, so that walking an object needs no look-up of schemas.
class Layout {
public:
    /// Is given the type and the address of an entity or asset handle.
    using HandleVisitor = FunctionRef<void(const ValueType&, void*)>;

    Layout(const ValueType& type, const SchemaTable& schemas) { append(type, 0, schemas); }

    bool has_entities() const { return has_entities_; }
    bool has_assets() const { return has_assets_; }

    void each_handle(void* object, HandleVisitor visit) const;
    /// Hashes all but the entity and asset handles, which it leaves to `visit`.
    void hash(Hasher& hasher, void* object, HandleVisitor visit) const;

private:
    struct Step {
        enum class Kind : std::uint8_t { Plain, Text, Reference, List };

        Kind kind;
        std::size_t offset;
        std::size_t size;
        const ValueType* type;
        std::shared_ptr<const Layout> element; ///< Of a list.
    };

    void append(const ValueType& type, std::size_t offset, const SchemaTable& schemas);
    void walk(Hasher* hasher, std::byte* object, HandleVisitor visit) const;

    std::vector<Step> steps_;
    bool has_entities_ = false;
    bool has_assets_ = false;
};

} // namespace orrery::detail
