#pragma once

#include <orrery/core/function_ref.h>
#include <orrery/serialize/detail/packing.h>

#include <optional>

namespace orrery::detail {

/// Moves rows between C++ objects and their packed bytes, with no `AnyValue` in between. It gives what `pack` and
/// `unpack` give, many times faster.
class Codec {
public:
    /// What a reference becomes in the file.
    struct Outgoing {
        FunctionRef<std::uint32_t(std::uint64_t handle_bits)> asset;
        FunctionRef<Entity(Entity)> entity;
    };
    /// The bits of the handle for an asset's number in the file.
    using IncomingAssets = FunctionRef<std::optional<std::uint64_t>(std::uint32_t number, TypeKey type)>;

    /// None unless every stored field is one of the schema's, with the very same type, and no migration applies.
    /// With `remaps`, entities go through `Outgoing::entity` and scene handles become null.
    static std::optional<Codec> compile(const StoredType& type, const TypeTable& types, const Schema& schema,
                                        const SchemaTable& schemas, bool remaps = false);

    /// Whether an object's bytes are its row.
    bool verbatim() const {
        return steps_.size() == 1 && steps_[0].kind == Step::Kind::Copy && steps_[0].size == stride_;
    }

    /// Appends the rows of `count` consecutive objects.
    void encode(const void* objects, std::size_t count, Bytes& out, const Outgoing& outgoing) const;

    /// Fills `count` default objects from exactly that many rows. False if anything is amiss; `unpack` can say what.
    bool decode(std::span<const std::byte> in, void* objects, std::size_t count, IncomingAssets assets) const;

private:
    struct Step {
        /// The first three have a fixed size and need no help.
        enum class Kind : std::uint8_t {
            Copy,
            Flag,
            SoftReference,
            EntityHandle,
            SceneHandle,
            Asset,
            String,
            List,
            Filler
        };

        Kind kind;
        std::size_t offset;
        std::size_t size;
        const ValueType* type;
        std::shared_ptr<const Codec> element; ///< Of a vector or optional.
    };

    struct Compiler;

    /// The bytes of a row, if they are always as many.
    std::optional<std::size_t> fixed_size() const;
    bool take(std::span<const std::byte>& in, std::byte* objects, std::size_t count, IncomingAssets assets) const;
    bool take_fixed(std::span<const std::byte>& in, std::byte* objects, std::size_t count, std::size_t row_size) const;
    static void put_step(const Step& step, const std::byte* value, Bytes& out, const Outgoing& outgoing);
    static bool take_step(const Step& step, std::span<const std::byte>& in, std::byte* value, IncomingAssets assets);

    std::vector<Step> steps_;
    std::size_t stride_ = 0;
};

} // namespace orrery::detail
