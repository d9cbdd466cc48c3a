#pragma once

#include <orrery/core/entity.h>
#include <orrery/core/persistent_id.h>
#include <orrery/core/type_key.h>

#include <concepts>
#include <initializer_list>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace orrery {

class Value;

/// The fields of a struct. They go by id, since a field's name differs from one file to the next.
class Record {
public:
    struct Entry;

    // Defined below, where `Entry` is complete. Clang would otherwise instantiate them within `Value`.
    Record();
    Record(const Record& other);
    Record(Record&& other) noexcept;
    Record& operator=(const Record& other);
    Record& operator=(Record&& other) noexcept;
    ~Record();

    /// Null if there is no such field.
    const Value* find(std::uint32_t id) const;
    Value* find(std::uint32_t id);

    /// Throws std::runtime_error if there is no such field.
    const Value& at(std::uint32_t id) const;

    /// Adds the field, with a null value, if it is not there. The reference lasts until a field is added or erased.
    Value& operator[](std::uint32_t id);

    void erase(std::uint32_t id);

    /// In order of id.
    const std::vector<Entry>& entries() const { return entries_; }

    friend bool operator==(const Record& first, const Record& second);

private:
    std::vector<Entry> entries_;
};

/// An asset of any type: by handle in a world, and by path in a file. The default is null.
struct AssetRef {
    std::uint64_t handle_bits = Handle<void>().bits();
    TypeKey type = nullptr;
    std::string path;

    friend bool operator==(const AssetRef&, const AssetRef&) = default;
};

/// The value of any field, for code that does not know its type: editors, scripts and migrations.
///
/// | Field                              | Value                                            |
/// |------------------------------------|--------------------------------------------------|
/// | Integer                            | `std::int64_t`, or `std::uint64_t` above that    |
/// | `float`, `double`                  | `double`                                         |
/// | Enum                               | The enumerator's name, or a number without one   |
/// | Array, vector, glm type            | `List`; a quaternion is x, y, z, w               |
/// | Optional                           | Null, or the value itself                        |
/// | Struct                             | `Record`                                         |
class Value {
public:
    using List = std::vector<Value>;
    using Data = std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string, Entity, SceneId,
                              SoftRef, AssetRef, List, Record>;

    Value() = default;
    template <class Number>
        requires std::is_arithmetic_v<Number>
    Value(Number number) : data(from_number(number)) {}
    Value(std::string text) : data(std::move(text)) {}
    Value(const char* text) : data(std::string(text)) {}
    Value(Entity entity) : data(entity) {}
    Value(SceneId scene) : data(scene) {}
    Value(SoftRef reference) : data(reference) {}
    Value(AssetRef asset) : data(std::move(asset)) {}
    template <class T>
    Value(Handle<T> asset) : data(asset ? AssetRef{asset.bits(), type_key<T>, {}} : AssetRef{}) {}
    Value(List list) : data(std::move(list)) {}
    Value(Record record) : data(std::move(record)) {}

    static Value list(std::initializer_list<Value> values) { return List(values); }

    bool null() const { return data.index() == 0; }

    /// Null if the value is of another kind.
    template <class T>
    const T* get() const {
        return std::get_if<T>(&data);
    }
    template <class T>
    T* get() {
        return std::get_if<T>(&data);
    }

    /// Throws std::runtime_error if the value is of another kind.
    template <class T>
    const T& as() const {
        if (!get<T>()) throw_mismatch(Value(T{}));
        return *get<T>();
    }
    template <class T>
    T& as() {
        return const_cast<T&>(std::as_const(*this).as<T>());
    }

    /// Any number. Throws std::runtime_error for anything else.
    double number() const;

    /// What it is, for messages: `2.5`, `"text"`, `a list of 3`.
    std::string describe() const;

    /// Floating-point numbers compare by their bits, so a NaN equals itself and 0 differs from -0.
    friend bool operator==(const Value& first, const Value& second);

    Data data;

private:
    template <class Number>
    static Data from_number(Number number) {
        if constexpr (std::is_same_v<Number, bool>) {
            return number;
        } else if constexpr (std::is_floating_point_v<Number>) {
            return static_cast<double>(number);
        } else if constexpr (std::is_signed_v<Number> || sizeof(Number) < sizeof(std::int64_t)) {
            return static_cast<std::int64_t>(number);
        } else {
            return number >> 63 == 0 ? Data(static_cast<std::int64_t>(number)) : Data(std::uint64_t{number});
        }
    }

    [[noreturn]] void throw_mismatch(const Value& wanted) const;
};

struct Record::Entry {
    std::uint32_t id;
    Value value;

    friend bool operator==(const Entry&, const Entry&) = default;
};

inline Record::Record() = default;
inline Record::Record(const Record& other) = default;
inline Record::Record(Record&& other) noexcept = default;
inline Record& Record::operator=(const Record& other) = default;
inline Record& Record::operator=(Record&& other) noexcept = default;
inline Record::~Record() = default;

} // namespace orrery
