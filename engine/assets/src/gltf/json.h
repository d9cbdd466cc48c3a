#pragma once

#include <orrery/assets/model_limits.h>
#include <orrery/core/function_ref.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace orrery::reading::gltf {

struct JsonTree;

/// A value in a `JsonDocument`, or a member that is absent. Asking for the wrong type throws a `Failure` that names
/// the place. Places are worked out only for messages, so reading pays nothing for them.
class Json {
public:
    /// Whether the value is there. A member that is `null` counts as absent.
    explicit operator bool() const { return missing_.empty(); }

    /// The last member of that name. All members of an absent object are absent. `key` must outlive the result.
    Json operator[](std::string_view key) const;
    /// This value, which has to be there.
    const Json& required() const;

    /// The length of an array, within the limit on lists. An absent array is empty.
    std::size_t size() const;
    void each(FunctionRef<void(Json)> visit) const;
    void each_member(FunctionRef<void(std::string_view, Json)> visit) const;

    /// A whole number from 0 to 2^53, however it is written.
    std::uint64_t integer() const;
    /// A position in the list called `list`, which has `length` items.
    std::uint32_t index(std::size_t length, std::string_view list) const;
    /// A number within the range of a float.
    float number() const;
    /// An array of exactly as many such numbers as `values` holds. If absent, it leaves them alone.
    void numbers(std::span<double> values) const;
    std::string_view text() const;

    std::uint64_t integer_or(std::uint64_t fallback) const { return *this ? integer() : fallback; }
    float number_or(float fallback) const { return *this ? number() : fallback; }
    std::string_view text_or(std::string_view fallback) const { return *this ? text() : fallback; }
    bool flag_or(bool fallback) const;

    template <class Vector>
    Vector vector_or(Vector vector) const {
        if (!*this) return vector;
        std::array<double, Vector::length()> values{};
        numbers(values);
        for (int lane = 0; lane < Vector::length(); ++lane) vector[lane] = static_cast<float>(values[lane]);
        return vector;
    }

    /// Such as "accessors[3].count". Takes time in proportion to the lists on the way.
    std::string place() const;
    [[noreturn]] void fail(const std::string& cause) const;

private:
    friend class JsonDocument;
    /// A simdjson element, as bytes so that only json.cpp has to compile simdjson.
    using Element = std::array<std::byte, 2 * sizeof(void*)>;

    Json(const JsonTree* tree, Element element, std::string_view missing = {})
        : tree_(tree), element_(element), missing_(missing) {}

    double precise_number() const;
    [[noreturn]] void mistyped(std::string_view expected) const;

    const JsonTree* tree_;
    Element element_;          ///< For an absent member, the object that lacks it.
    std::string_view missing_; ///< The name of an absent member.
};

/// Parsed JSON. It keeps no reference to the text.
class JsonDocument {
public:
    /// How many bytes after the text must be readable.
    static constexpr std::size_t padding = 64;

    /// Throws a `Failure` for text that is broken or beyond the limits.
    JsonDocument(std::string_view text, const ModelLimits& limits);
    ~JsonDocument();

    Json root() const;

private:
    std::unique_ptr<JsonTree> tree_;
};

} // namespace orrery::reading::gltf
