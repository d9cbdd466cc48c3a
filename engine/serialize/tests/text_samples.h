#pragma once

// Random scenes and saves for the tests of the text form.

#include "forms.h"

#include <orrery/core/hash.h>
#include <orrery/core/random.h>

#include <algorithm>

namespace orrery::detail {

/// Makes data as the reader arranges it: assets are numbered by first use, and what a part does not override is the
/// default. So a round trip must give it back bit for bit.
class RandomScene {
public:
    RandomScene(std::uint64_t seed, bool save) : random_(seed) {
        data.types = types_;
        make_types();
        if (save) make_state();
        make_structure();
        for (const auto& [id, type] : *types_) make_column(type);
        for (const auto& [id, type] : *types_) {
            if (type.version != 0 && random_.chance(0.7F)) continue;
            Bytes bytes;
            put_row(bytes, type, nullptr);
            data.resources.push_back({id, std::move(bytes)});
        }
    }

    SceneData data;

private:
    template <class T>
    T pick(std::initializer_list<T> options) {
        return options.begin()[random_.below(static_cast<std::uint32_t>(options.size()))];
    }

    /// A save can have its arrays in any order.
    template <class T>
    std::vector<T> shuffled(std::vector<T> items) {
        if (!data.state || random_.chance(0.3F)) return items;
        for (std::uint32_t at = 1; at < items.size(); ++at) std::swap(items[at], items[random_.below(at + 1)]);
        return items;
    }

    std::vector<Entity> some_entities() {
        std::vector<Entity> some = entities_;
        std::erase_if(some, [&](Entity) { return random_.chance(0.5F); });
        return shuffled(some);
    }

    void make_types() {
        std::vector<std::string> names = {"bool", "i8",  "i16",    "i32",    "i64",   "u8",    "u16",  "u32",  "u64",
                                          "f32",  "f64", "string", "entity", "scene", "asset", "soft", "quat", "dquat"};
        for (int count = 0; count < 6; ++count) {
            const std::string name = "game::Typé" + std::to_string(count);
            StoredType type{random_.chance(0.5F) ? hash_name(name) : random_.bits(), name, 1 + random_.below(3)};
            if (count < 2) {
                type.fields = {enum_field(type.id, *parse_shape(names[1 + random_.below(8)], {}, {}))};
                type.enumerators = {{"Off", 0}, {"On", 1}, {"Lit", 1}, {"Far", 100}};
            }
            for (std::uint32_t left = count < 2 ? 0 : random_.below(5), id = 0; left > 0; --left) {
                std::string text = random_.chance(0.3F)
                                       ? names.back()
                                       : names[random_.below(static_cast<std::uint32_t>(names.size()))];
                text += pick({"", "", "?", "[]", "[2]", "?[]", "[2]?", "[][2]"});
                const Shape shape = *parse_shape(text, *types_, {});
                type.add_field(
                    {id += 1 + random_.below(9), "field" + std::to_string(left), shape, make_default(shape)});
            }
            names.push_back((count < 2 ? "enum " : "struct ") + name);
            types_->emplace(type.id, std::move(type));
        }
        StoredType untyped{hash_name("From \"a\" mod"), "From \"a\" mod", 0, {StoredField::untyped("any thing")}};
        types_->emplace(untyped.id, std::move(untyped));
    }

    AnyValue make_default(const Shape& shape) {
        Bytes bytes;
        const Shape within{ValueKind::Array, 1, 0, std::make_shared<const Shape>(shape)};
        put(bytes, within);
        std::span<const std::byte> in = bytes;
        return unpack(in, within, *types_, {})->as<AnyValue::List>().front();
    }

    void make_state() {
        StoredState& state = data.state.emplace(StoredState{{random_.bits(), random_.bits(), 0.1 + random_.unit()}});
        state.world = {.slots = 64,
                       .reusable = shuffled<Entity>({Entity(61, 4), Entity(60, 1), Entity(62, 9)}),
                       .id_salt = random_.bits(),
                       .scenes = {{2, true, "hangar\xFF"}, {1, false, ""}, {0, true, "space"}},
                       .free_scenes = {1},
                       .current_scene = pick({0U, 2U}),
                       .holes = {5, 2},
                       .bounded = {Entity(7, 1), Entity(0, 0)},
                       .groups = {{random_.bits(), 3}, {}},
                       .unseen = {{"draw", {Entity(2, 8), Entity(2, 8)}}, {"move", {}}}};
        state.known_types = {1, random_.bits() | 2};
        state.asset_names = {{"/game/models/ship.glb", "models/ship.glb"}, {"/game/levels/z.glb", "z.glb"}};
    }

    void make_structure() {
        std::vector<Entity> chain;
        std::vector<std::pair<Entity, Entity>> pairs;
        std::vector<Entity> named;
        std::vector<Entity> off;
        std::map<Entity, std::uint32_t> scenes;
        for (std::uint32_t position = 0, count = 1 + random_.below(20); position < count; ++position) {
            const Entity entity = data.state ? Entity(position * 7 % 59, random_.below(3)) : Entity(position, 0);
            entities_.push_back(entity);
            chain.resize(random_.below(static_cast<std::uint32_t>(chain.size()) + 1));
            if (!chain.empty()) pairs.emplace_back(entity, chain.back());
            scenes[entity] = chain.empty() ? pick({0U, 2U}) : scenes[chain.back()];
            chain.push_back(entity);
            const bool switched_off = random_.chance(0.2F);
            if (switched_off) off.push_back(entity);
            if (position > 0 && !data.state && random_.chance(0.3F)) {
                data.parts.push_back({entity, {id_of(entities_[0]), id_of(entity)}, random_.chance(0.3F), true});
                if (random_.chance(0.3F)) data.parts.back().path.emplace_back("tip");
                data.parts.back().sets_active = switched_off || !data.parts.back().removed;
            } else if (position == 0 || random_.chance(0.6F)) {
                named.push_back(entity);
            }
        }
        std::vector<Entity> children;
        std::vector<Entity> parents;
        for (const auto& [child, parent] : shuffled(pairs)) children.push_back(child), parents.push_back(parent);
        named = shuffled(named);
        std::vector<PersistentId> ids(named.size());
        std::ranges::transform(named, ids.begin(), id_of);
        data.structure = {shuffled(entities_), shuffled(off), named, ids, children, parents};
        if (!data.state) return;
        std::vector<std::uint32_t> scene_of;
        for (const Entity entity : data.structure.entities) scene_of.push_back(scenes[entity]);
        Continuation& world = data.state->world;
        if (std::ranges::count(scene_of, world.current_scene) != std::ssize(scene_of)) world.scene_of = scene_of;
    }

    static PersistentId id_of(Entity entity) { return PersistentId("e" + std::to_string(entity.index())); }

    void make_column(const StoredType& type) {
        const std::vector<Entity> rows = some_entities();
        std::map<Entity, const std::vector<std::uint32_t>*> only;
        for (StoredPart& part : data.parts) {
            if (std::ranges::count(rows, part.entity) == 0) {
                if (random_.chance(0.2F)) part.without.push_back(type.id);
                continue;
            }
            std::vector<std::uint32_t>& ids = part.overridden.emplace_back(StoredPart::Fields{type.id}).ids;
            for (const StoredField& field : type.fields) {
                if (random_.chance(0.5F)) ids.push_back(field.id);
            }
            only[part.entity] = &ids;
        }
        Bytes bytes;
        for (const Entity entity : rows) put_row(bytes, type, only[entity]);
        const bool all = std::ranges::equal(rows, data.structure.entities);
        if (!rows.empty()) data.columns.push_back({type.id, all ? data.structure.entities : rows, bytes});
    }

    void put_row(Bytes& out, const StoredType& type, const std::vector<std::uint32_t>* only) {
        for (const StoredField& field : type.fields) {
            if (only && std::ranges::count(*only, field.id) == 0) {
                const Shape within{ValueKind::Array, 1, 0, std::make_shared<const Shape>(field.shape)};
                const Result<> packed = pack(out, AnyValue::list({field.default_value}), within, *types_, data.assets);
                ORRERY_CHECK(packed, packed.error().message);
            } else if (field.is_untyped()) {
                put_text(out, pick({R"({"a":[1.50,-0,null],"b":{"c":"\n, ]"}})", "true", "\"\"", "[]"}));
            } else {
                put(out, field.shape);
            }
        }
    }

    static void put_bits(Bytes& out, std::uint64_t bits, std::size_t size) {
        for (; size > 0; --size, bits >>= 8) out.push_back(static_cast<std::byte>(bits));
    }

    static void put_text(Bytes& out, std::string_view text) {
        put_bits(out, text.size(), 4);
        for (const char letter : text) out.push_back(static_cast<std::byte>(letter));
    }

    /// Often an extreme integer, a zero, a denormal number, an infinity or a NaN.
    std::uint64_t number_bits(const Shape& shape) {
        const std::uint64_t sign = std::uint64_t{1} << (shape.size * 8 - 1);
        const std::uint64_t infinity = shape.size == 4 ? 0x7F80'0000 : 0x7FF0'0000'0000'0000;
        const std::uint64_t bits = random_.bits();
        return pick<std::uint64_t>({bits, bits, 0, 1, sign - 1, infinity, infinity | 1, infinity | bits}) ^
               (random_.chance(0.5F) ? sign : 0);
    }

    void put(Bytes& out, const Shape& shape) {
        using namespace std::string_view_literals;
        const bool null = entities_.empty() || random_.chance(0.3F); // Defaults are made before there are entities.
        const Entity stale(random_.below(70), 5);
        switch (shape.kind) {
        case ValueKind::Bool: return put_bits(out, random_.below(2), 1);
        case ValueKind::Signed:
        case ValueKind::Unsigned:
        case ValueKind::Float: return put_bits(out, number_bits(shape), shape.size);
        case ValueKind::Enum: return put_bits(out, pick({0, 1, 100, -3}), shape.element->size);
        case ValueKind::String:
            return put_text(out,
                            pick({""sv, "a,] // \"b\"\\"sv, "\0\t\x7F"sv, "é🚀"sv, "\xFF\xC0"sv, "\xED\xA0\x80"sv}));
        case ValueKind::EntityHandle: {
            if (null) return put_bits(out, Entity().bits(), 8);
            const Entity living = entities_[random_.below(static_cast<std::uint32_t>(entities_.size()))];
            return put_bits(out, (data.state && random_.chance(0.3F) ? stale : living).bits(), 8);
        }
        case ValueKind::SceneHandle: return put_bits(out, (null ? Entity() : stale).bits(), 8);
        case ValueKind::SoftReference: return put_bits(out, random_.chance(0.3F) ? 0 : random_.bits() >> 1, 8);
        case ValueKind::AssetHandle: {
            const char* const path = pick({"/game/models/ship.glb#mesh/0", "named:cube", "/game/levels/\xE9.glb"});
            return put_bits(out, null ? 0 : data.assets.number_of(path), 4);
        }
        case ValueKind::Struct:
            if (types_->at(shape.type).fields.empty()) put_bits(out, 0, 1);
            return put_row(out, types_->at(shape.type), nullptr);
        default: break;
        }
        std::uint32_t count = shape.size;
        if (shape.kind == ValueKind::Optional) put_bits(out, count = random_.below(2), 1);
        if (shape.kind == ValueKind::Vector)
            put_bits(out, count = pick({0, 1, 2, shape.element->size == 1 ? 40 : 3}), 4);
        for (; count > 0; --count) put(out, *shape.element);
    }

    RandomStream random_;
    std::shared_ptr<TypeTable> types_ = std::make_shared<TypeTable>();
    std::vector<Entity> entities_; ///< Depth first.
};

} // namespace orrery::detail
