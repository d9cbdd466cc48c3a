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

class AnyValue;

/// The fields of a struct. They go by id, since a field's name differs from one file to the next.
class FieldRecord {
public:
    struct Entry;

    // Defined below, where `Entry` is complete. Clang would otherwise instantiate them within `AnyValue`.
    FieldRecord();
    FieldRecord(const FieldRecord& other);
    FieldRecord(FieldRecord&& other) noexcept;
    FieldRecord& operator=(const FieldRecord& other);
    FieldRecord& operator=(FieldRecord&& other) noexcept;
    ~FieldRecord();

    /// Null if there is no such field.
    const AnyValue* find(std::uint32_t id) const;
    AnyValue* find(std::uint32_t id);

    /// Throws std::runtime_error if there is no such field.
    const AnyValue& at(std::uint32_t id) const;

    /// Adds the field, with a null value, if it is not there. The reference lasts until a field is added or erased.
    AnyValue& operator[](std::uint32_t id);

    void erase(std::uint32_t id);

    /// In order of id.
    const std::vector<Entry>& entries() const { return entries_; }

    friend bool operator==(const FieldRecord& first, const FieldRecord& second);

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
/// | Struct                             | `FieldRecord`                                    |
class AnyValue {
public:
    using List = std::vector<AnyValue>;

    AnyValue() = default;
    template <class Number>
        requires std::is_arithmetic_v<Number>
    AnyValue(Number number) : data_(from_number(number)) {}
    AnyValue(std::string text) : data_(std::move(text)) {}
    AnyValue(const char* text) : data_(std::string(text)) {}
    AnyValue(Entity entity) : data_(entity) {}
    AnyValue(SceneId scene) : data_(scene) {}
    AnyValue(SoftRef reference) : data_(reference) {}
    AnyValue(AssetRef asset) : data_(std::move(asset)) {}
    template <class T>
    AnyValue(Handle<T> asset) : data_(asset ? AssetRef{asset.bits(), type_key<T>, {}} : AssetRef{}) {}
    AnyValue(List list) : data_(std::move(list)) {}
    AnyValue(FieldRecord record) : data_(std::move(record)) {}

    static AnyValue list(std::initializer_list<AnyValue> values) { return List(values); }

    bool is_null() const { return data_.index() == 0; }

    /// Null if the value is of another kind. `T` is `bool`, `std::string`, `Entity`, `SceneId`, `SoftRef`, `AssetRef`,
    /// or a type of the table above.
    template <class T>
    const T* get() const {
        return std::get_if<T>(&data_);
    }
    template <class T>
    T* get() {
        return std::get_if<T>(&data_);
    }

    /// Throws std::runtime_error if the value is of another kind.
    template <class T>
    const T& as() const {
        if (!get<T>()) throw_mismatch(AnyValue(T{}));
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
    friend bool operator==(const AnyValue& first, const AnyValue& second);

private:
    using Data = std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string, Entity, SceneId,
                              SoftRef, AssetRef, List, FieldRecord>;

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

    const char* kind_name() const;
    [[noreturn]] void throw_mismatch(const AnyValue& wanted) const;

    Data data_;
};

struct FieldRecord::Entry {
    std::uint32_t id;
    AnyValue value;

    friend bool operator==(const Entry&, const Entry&) = default;
};

inline FieldRecord::FieldRecord() = default;
inline FieldRecord::FieldRecord(const FieldRecord& other) = default;
inline FieldRecord::FieldRecord(FieldRecord&& other) noexcept = default;
inline FieldRecord& FieldRecord::operator=(const FieldRecord& other) = default;
inline FieldRecord& FieldRecord::operator=(FieldRecord&& other) noexcept = default;
inline FieldRecord::~FieldRecord() = default;

} // namespace orrery
