#include "gltf/json.h"

#include "failure.h"
#include "gltf/json_syntax.h"

#include <simdjson.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

namespace orrery::reading::gltf {

namespace dom = simdjson::dom;

struct JsonTree {
    dom::document document;
    std::size_t list_length = 0;
};

namespace {

using Bytes = std::array<std::byte, sizeof(dom::element)>;

dom::element unpack(Bytes bytes) {
    return std::bit_cast<dom::element>(bytes);
}

Bytes pack(dom::element element) {
    return std::bit_cast<Bytes>(element);
}

std::string describe(dom::element element) {
    if (element.is_object()) return "an object";
    if (element.is_array()) return "an array";
    if (element.is_string()) return "the string " + quote(element.get_string().value_unsafe());
    if (element.is_bigint()) return excerpt(element.get_bigint().value_unsafe());
    return simdjson::minify(element);
}

bool read_number(dom::element element, double& number) {
    if (!element.is_bigint()) return element.get(number) == simdjson::SUCCESS;
    const std::string_view digits = element.get_bigint().value_unsafe();
    number = std::numeric_limits<double>::infinity(); // What stays if the digits are beyond a double.
    std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return true;
}

void append_member(std::string& place, std::string_view key) {
    if (!place.empty()) place += '.';
    place += excerpt(key);
}

} // namespace

static_assert(JsonDocument::padding >= simdjson::SIMDJSON_PADDING);

JsonDocument::JsonDocument(std::string_view text, const ModelLimits& limits) : tree_(std::make_unique<JsonTree>()) {
    if (text.size() > limits.json_bytes) {
        throw Failure("the JSON is too large: " + std::to_string(text.size()) + " bytes, and the limit is " +
                      std::to_string(limits.json_bytes));
    }
    tree_->list_length = limits.list_length;

    simdjson::error_code error = simdjson::SUCCESS;
    {
        dom::parser parser;
        parser.number_as_string(true); // Some exporters write the largest float out in digits.
        error = parser.allocate(text.size(), limits.json_depth + 1);
        if (!error) error = parser.parse_into_document(tree_->document, text.data(), text.size(), false).error();
    }
    if (!error) return;
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    if (error == simdjson::DEPTH_ERROR) {
        throw Failure("the JSON is nested too deeply: the limit is " + std::to_string(limits.json_depth) + " levels");
    }
    tree_.reset();
    throw Failure(find_syntax_error(text).value_or(std::string("broken JSON: ") + simdjson::error_message(error)));
}

JsonDocument::~JsonDocument() = default;

Json JsonDocument::root() const {
    return {tree_.get(), pack(tree_->document.root())};
}

Json Json::operator[](std::string_view key) const {
    if (!*this) return *this;
    dom::object object;
    if (unpack(element_).get(object)) mistyped("an object");
    const Json absent(tree_, element_, key);
    Json found = absent;
    for (const dom::key_value_pair member : object) {
        if (member.key == key) found = member.value.is_null() ? absent : Json(tree_, pack(member.value));
    }
    return found;
}

const Json& Json::required() const {
    if (!*this) fail("is missing");
    return *this;
}

std::size_t Json::size() const {
    if (!*this) return 0;
    dom::array array;
    if (unpack(element_).get(array)) mistyped("an array");
    std::size_t length = array.size();
    if (length == simdjson::internal::JSON_COUNT_MASK) { // The stored count saturates here.
        length = 0;
        for (auto item = array.begin(); item != array.end(); ++item) ++length;
    }
    if (length > tree_->list_length) {
        fail("has " + std::to_string(length) + " items, and the limit is " + std::to_string(tree_->list_length));
    }
    return length;
}

void Json::each(FunctionRef<void(Json)> visit) const {
    if (size() == 0) return;
    const dom::array array = unpack(element_).get_array().value_unsafe();
    for (const dom::element item : array) visit({tree_, pack(item)});
}

void Json::each_member(FunctionRef<void(std::string_view, Json)> visit) const {
    if (!*this) return;
    dom::object object;
    if (unpack(element_).get(object)) mistyped("an object");
    for (const dom::key_value_pair member : object) {
        if (!member.value.is_null()) visit(member.key, {tree_, pack(member.value)});
    }
}

std::uint64_t Json::integer() const {
    double value = 0;
    if (!read_number(unpack(required().element_), value) || value < 0 || value != std::floor(value)) {
        mistyped("a whole number that is not negative");
    }
    if (value > 0x1p53) fail(describe(unpack(element_)) + " is too large");
    return static_cast<std::uint64_t>(value);
}

std::uint32_t Json::index(std::size_t length, std::string_view list) const {
    const std::uint64_t value = integer();
    if (value >= length) {
        fail("refers to " + std::string(list) + '[' + std::to_string(value) + "], but that list has a length of " +
             std::to_string(length));
    }
    return static_cast<std::uint32_t>(value);
}

double Json::precise_number() const {
    double value = 0;
    if (!read_number(unpack(required().element_), value)) mistyped("a number");
    // Halfway from the largest float to infinity: anything below it rounds to a finite float.
    if (std::abs(value) >= 0x1.FFFFFFp127) fail(describe(unpack(element_)) + " is too large for a 32-bit float");
    return value;
}

float Json::number() const {
    return static_cast<float>(precise_number());
}

void Json::numbers(std::span<double> values) const {
    if (!*this) return;
    if (size() != values.size()) {
        fail("must have " + std::to_string(values.size()) + " numbers, not " + std::to_string(size()));
    }
    std::size_t next = 0;
    each([&](Json item) { values[next++] = item.precise_number(); });
}

std::string_view Json::text() const {
    std::string_view value;
    if (unpack(required().element_).get(value)) mistyped("a string");
    return value;
}

bool Json::flag_or(bool fallback) const {
    bool value = fallback;
    if (*this && unpack(element_).get(value)) mistyped("true or false");
    return value;
}

std::string Json::place() const {
    // Elements compare by their position in the text, so the way down is always the last child not after the target.
    const dom::element target = unpack(element_);
    std::string path;
    for (dom::element current = tree_->document.root(); current < target;) {
        if (dom::array array; !current.get(array)) {
            std::size_t passed = 0;
            for (auto item = array.begin(); item != array.end() && !(target < *item); ++item, ++passed) current = *item;
            path += '[' + std::to_string(passed - 1) + ']';
            continue;
        }
        const dom::object object = current.get_object().value_unsafe();
        std::string_view key;
        for (auto member = object.begin(); member != object.end() && !(target < member.value()); ++member) {
            key = member.key();
            current = member.value();
        }
        append_member(path, key);
    }
    if (!*this) append_member(path, missing_);
    return path.empty() ? "the top level" : path;
}

void Json::fail(const std::string& cause) const {
    throw Failure(place() + ": " + cause);
}

void Json::mistyped(std::string_view expected) const {
    fail("must be " + std::string(expected) + ", not " + describe(unpack(element_)));
}

} // namespace orrery::reading::gltf
