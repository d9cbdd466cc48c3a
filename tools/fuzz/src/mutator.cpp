#include "mutator.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <set>
#include <utility>

namespace orrery::fuzz {
namespace {

// clang-format off
constexpr std::array odd_numbers{
    "0", "1", "2", "3", "4", "7", "-1", "0.5", "-0.0", "255", "256", "65536", "1000000000", "2147483647", "-2147483648",
    "4294967294", "4294967295", "9223372036854775807", "18446744073709551615", "1e-45", "1e-320", "1e18", "3e38",
    "-3e38", "1e308", R"("nan")", R"("inf")", R"("-inf")"};
constexpr std::array odd_values{
    "null", "true", "false", "0", "[]", "{}", "[null]", "[[0]]", R"("")", R"("a/b/c")", R"("@0v0")",
    R"("@4294967294v4294967294")", R"("\u0000")", R"("\ud83d\ude00\n")", R"({"hex": "ff00"})", R"("named:cube")",
    R"("unready:x")", R"("%2e#\\")"};
constexpr std::array shape_endings{"[]", "?", "[2]", "[65536]"};

constexpr std::array<std::uint64_t, 15> odd_integers{
    0, 1, 2, 3, 8, 0x7F, 0x80, 0xFF, 0xFFFF, 1 << 20, 0x7FFF'FFFF, 0x8000'0000, 0xFFFF'FFFE, INT64_MAX, UINT64_MAX};
template <class Float, class Limits = std::numeric_limits<Float>>
constexpr std::array<Float, 8> odd_floats{
    -1, 1e9F, -1e18F, Limits::denorm_min(), Limits::max(), Limits::lowest(), Limits::infinity(), Limits::quiet_NaN()};
// clang-format on

std::size_t below(RandomStream& random, std::size_t count) {
    return random.below(static_cast<std::uint32_t>(count));
}

const auto& any_of(RandomStream& random, const auto& choices) {
    return choices[below(random, choices.size())];
}

/// A member of an object or an element of a list.
struct Item {
    std::size_t start;
    std::string_view key; ///< With its quotes and colon. Empty in a list.
    std::string_view value;
    std::string_view topic; ///< Its key, or else the nearest around it.

    std::size_t end() const { return start + key.size() + value.size(); }
};

/// Takes any bytes, and finds what it can.
std::vector<Item> find_items(std::string_view text) {
    std::vector<Item> items;
    if (!text.starts_with('{')) return items;
    std::vector<Item> open{{}};
    std::size_t key_start = text.npos;
    for (std::size_t at = 0, end = 1; (at = text.find_first_not_of(" \n,:", end)) != text.npos;) {
        const char first = text[at];
        const bool opens = first == '{' || first == '[';
        const bool closes = first == '}' || first == ']';
        end = at + 1;
        if (first == '"') {
            while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
            end = std::min(end + 1, text.size());
        } else if (!opens && !closes) {
            end = std::min(text.find_first_of(" \n,]}", at), text.size());
        }
        const std::size_t start = std::min(std::exchange(key_start, text.npos), at);
        const std::string_view key = text.substr(start, at - start);
        if (closes) {
            if (open.size() == 1) break;
            items.push_back(open.back());
            const auto opened = static_cast<std::size_t>(open.back().value.data() - text.data());
            items.back().value = text.substr(opened, end - opened);
            open.pop_back();
        } else if (text.substr(end).starts_with(':')) {
            key_start = at;
        } else {
            const Item item{start, key, text.substr(at, end - at), key.empty() ? open.back().topic : key};
            (opens ? open : items).push_back(item);
        }
    }
    return items;
}

/// Each key is as likely as any other, so that a field that occurs once is not lost among thousands of coordinates.
Item any_item(RandomStream& random, const std::vector<Item>& items) {
    std::map<std::string_view, std::vector<Item>> by_topic;
    for (const Item& item : items) by_topic[item.topic].push_back(item);
    return any_of(random, std::next(by_topic.begin(), below(random, by_topic.size()))->second);
}

bool is_number(const Item& item) {
    return item.value.find_first_of("-0123456789") == 0;
}

/// Changes several numbers at once. An input that is accepted takes long to run, so it had better try more than one.
void mutate_numbers(std::string& text, std::vector<Item> items, RandomStream& random) {
    std::erase_if(items, std::not_fn(is_number));
    std::map<std::size_t, std::size_t, std::greater<>> places;
    for (std::size_t left = items.empty() ? 0 : 2 + below(random, 5); left > 0; --left) {
        const Item item = any_item(random, items);
        places[item.start + item.key.size()] = item.value.size();
    }
    for (const auto& [start, size] : places) text.replace(start, size, any_of(random, odd_numbers));
}

/// With one of the commas beside it.
void erase_item(std::string& text, const Item& item) {
    const std::size_t before = text.find_last_not_of(" \n", item.start - 1);
    const bool is_last = text[item.end()] != ',';
    const std::size_t start = is_last && text[before] == ',' ? before : item.start;
    text.erase(start, item.end() + (is_last ? 0 : 1) - start);
}

void mutate_bytes(std::string& bytes, RandomStream& random) {
    const std::size_t width = std::size_t{1} << random.below(4);
    const std::size_t alignment = random.chance(0.5F) ? width : 1;
    const auto place = [&] { return below(random, bytes.size()) / alignment * alignment; };
    const std::size_t at = place();
    const std::string other = bytes.substr(place(), width);
    const auto overwrite = [&](std::string_view value) { value.copy(&bytes[at], std::min(width, bytes.size() - at)); };
    switch (random.below(12)) {
    case 0: bytes.erase(at, width); break;
    case 1: bytes.insert(at, other); break;
    case 2:
    case 3: overwrite(other); break;
    case 4: overwrite(bytes_of(number_at<std::uint64_t>(bytes, at) + 1)); break;
    case 5: overwrite(bytes_of(number_at<std::uint64_t>(bytes, at) - 1)); break;
    case 6:
        overwrite(bytes_of(number_at<std::uint64_t>(bytes, at) ^ std::uint64_t{1} << below(random, 8 * width)));
        break;
    case 7:
    case 8:
        overwrite(width == 8 ? bytes_of(any_of(random, odd_floats<double>))
                             : bytes_of(any_of(random, odd_floats<float>)));
        break;
    default: overwrite(bytes_of(any_of(random, odd_integers)));
    }
}

} // namespace

Mutator::Mutator(const std::vector<std::string>& seeds) {
    constexpr std::size_t longest_word = 600;
    std::set<std::pair<std::string, std::string>> words;
    for (const std::string& seed : seeds) {
        for (const std::string& part : split(seed)) {
            parts_.push_back(part);
            for (const Item& item : find_items(part)) {
                if (item.value.size() <= longest_word) words.emplace(item.key, item.value);
            }
        }
    }
    for (const auto& [key, value] : words) words_.push_back({key, value});
}

std::string Mutator::mutate(std::string_view input, RandomStream& random) const {
    Parts parts = split(input);
    const auto part = parts.begin() + below(random, parts.size());
    switch (random.below(40)) {
    case 0: parts.erase(part); break;
    case 1: parts.insert(part, any_of(random, parts_)); break;
    case 2: *part = any_of(random, parts_); break;
    case 3: part->resize(below(random, part->size())); break;
    default:
        if (random.chance(0.05F) || !mutate_json(*part, random)) mutate_bytes(*part, random);
    }
    return join(parts);
}

bool Mutator::mutate_json(std::string& text, RandomStream& random) const {
    const std::vector<Item> items = find_items(text);
    if (items.empty() || words_.empty()) return false;
    const Item item = any_item(random, items);
    const Word& word = any_of(random, words_);
    const auto namesakes =
        std::ranges::equal_range(words_, item.key, {}, [](const Word& other) { return std::string_view(other.key); });
    const std::string& namesake = namesakes.empty() ? word.value : any_of(random, namesakes).value;

    const auto set_value = [&](std::string_view value) {
        text.replace(item.start + item.key.size(), item.value.size(), std::string(value));
    };
    switch (random.below(14)) {
    case 0:
    case 1: erase_item(text, item); break;
    case 2: text.insert(item.start, (item.key.empty() ? std::string(item.value) : word.key + word.value) + ", "); break;
    case 3: text.replace(item.start, item.key.size(), word.key); break;
    case 4: set_value(random.chance(0.5F) ? word.value : any_of(random, items).value); break;
    case 5: set_value(any_of(random, odd_values)); break;
    case 6:
    case 7: set_value(namesake); break;
    case 8:
    case 9:
    case 10: mutate_numbers(text, items, random); break;
    default:
        if (is_number(item)) {
            set_value(any_of(random, odd_numbers));
        } else if (item.value == "true" || item.value == "false") {
            set_value(item.value == "true" ? "false" : "true");
        } else if (item.key.starts_with("\"type\"") && random.chance(0.5F)) {
            text.insert(item.end() - 1, any_of(random, shape_endings));
        } else {
            set_value(namesake);
        }
    }
    return true;
}

} // namespace orrery::fuzz
