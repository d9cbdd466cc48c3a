#include "mutator.h"

#include <algorithm>
#include <limits>
#include <set>

namespace orrery::fuzz {
namespace {

constexpr std::array odd_numbers{"0",
                                 "1",
                                 "2",
                                 "3",
                                 "4",
                                 "7",
                                 "-1",
                                 "0.5",
                                 "-0.0",
                                 "255",
                                 "256",
                                 "65536",
                                 "1000000000",
                                 "2147483647",
                                 "-2147483648",
                                 "4294967294",
                                 "4294967295",
                                 "9223372036854775807",
                                 "18446744073709551615",
                                 "1e-45",
                                 "1e-320",
                                 "1e9",
                                 "1e18",
                                 "3e38",
                                 "-3e38",
                                 "1e308",
                                 "\"nan\"",
                                 "\"inf\"",
                                 "\"-inf\""};
constexpr std::array odd_values{"null",
                                "true",
                                "false",
                                "0",
                                "[]",
                                "{}",
                                "[null]",
                                "[[0]]",
                                "\"\"",
                                "\"a/b/c\"",
                                "\"@0v0\"",
                                "\"@4294967294v4294967294\"",
                                "\"\\u0000\"",
                                "\"\\ud83d\\ude00\\n\"",
                                "{\"hex\": \"ff00\"}",
                                "\"named:cube\"",
                                "\"unready:x\"",
                                "\"%2e#\\\\\""};
constexpr std::array shape_endings{"[]", "?", "[2]", "[65536]"};

constexpr std::array<std::uint64_t, 14> odd_integers{0,
                                                     1,
                                                     2,
                                                     3,
                                                     8,
                                                     0x7F,
                                                     0x80,
                                                     0xFF,
                                                     0xFFFF,
                                                     1 << 20,
                                                     0x7FFF'FFFF,
                                                     0xFFFF'FFFE,
                                                     ~std::uint64_t{0} >> 1,
                                                     ~std::uint64_t{0}};

template <class Float>
constexpr std::array<Float, 8> odd_floats{-1,
                                          Float(1e9),
                                          Float(-1e18),
                                          std::numeric_limits<Float>::denorm_min(),
                                          std::numeric_limits<Float>::max(),
                                          std::numeric_limits<Float>::lowest(),
                                          std::numeric_limits<Float>::infinity(),
                                          std::numeric_limits<Float>::quiet_NaN()};

std::size_t below(RandomStream& random, std::size_t count) {
    return random.below(static_cast<std::uint32_t>(count));
}

const auto& any_of(RandomStream& random, const auto& choices) {
    return choices[below(random, choices.size())];
}

/// A member of an object or an element of a list, by its offsets in the text.
struct Item {
    std::size_t start;
    std::size_t value; ///< Past the key, if there is one.
    std::size_t end;

    std::string key_in(const std::string& text) const { return text.substr(start, value - start); }
    std::string value_in(const std::string& text) const { return text.substr(value, end - value); }
};

/// Takes any bytes, and finds what it can.
std::vector<Item> find_items(std::string_view text) {
    std::vector<Item> items;
    std::vector<Item> open;
    if (!text.starts_with('{')) return items;
    std::size_t key = text.npos;
    for (std::size_t at = 0, end = 0; (at = text.find_first_not_of(" \n,:", end)) != text.npos;) {
        const char first = text[at];
        end = at + 1;
        if (first == '}' || first == ']') {
            if (open.size() <= 1) break;
            items.emplace_back(open.back()).end = end;
            open.pop_back();
            key = text.npos;
            continue;
        }
        if (first == '"') {
            while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
            end = std::min(end + 1, text.size());
        } else if (first != '{' && first != '[') {
            end = std::min(text.find_first_of(" \n,]}", at), text.size());
        }
        if (text.substr(end).starts_with(':')) {
            key = at;
            continue;
        }
        (first == '{' || first == '[' ? open : items).push_back({std::min(key, at), at, end});
        key = text.npos;
    }
    return items;
}

void mutate_bytes(std::string& bytes, RandomStream& random) {
    const std::size_t width = std::size_t{1} << random.below(4);
    const auto place = [&] { return below(random, bytes.size()) / width * width + random.chance(0.2F); };
    const std::size_t at = std::min(place(), bytes.size());
    const std::string other = bytes.substr(std::min(place(), bytes.size()), width);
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
                if (item.end - item.start <= longest_word) words.emplace(item.key_in(part), item.value_in(part));
            }
        }
    }
    for (const auto& [key, value] : words) words_.push_back({key, value});
}

std::string Mutator::mutate(std::string_view input, RandomStream& random) const {
    Parts parts = split(input);
    const auto any_part = [&] { return parts.begin() + below(random, parts.size()); };
    // The larger of two, so that a large part gets more than its share and a small one still gets some.
    const auto first = any_part();
    const auto second = any_part();
    const auto part = first->size() < second->size() ? second : first;
    switch (random.below(40)) {
    case 0: parts.erase(first); break;
    case 1: parts.insert(first, any_of(random, parts_)); break;
    case 2: *first = any_of(random, parts_); break;
    case 3: part->resize(below(random, part->size())); break;
    default:
        if (random.chance(0.05F) || !mutate_json(*part, random)) mutate_bytes(*part, random);
    }
    return join(parts);
}

bool Mutator::mutate_json(std::string& text, RandomStream& random) const {
    const std::vector<Item> items = find_items(text);
    if (items.empty() || words_.empty()) return false;
    const Item item = any_of(random, items);
    const std::string key = item.key_in(text);
    const std::string value = item.value_in(text);
    const Word& word = any_of(random, words_);
    const auto namesakes = std::ranges::equal_range(words_, key, {}, &Word::key);

    const auto set_value = [&](std::string_view other) { text.replace(item.value, value.size(), other); };
    const auto insert = [&](const std::string& member) { text.insert(item.start, member + ", "); };
    switch (random.below(12)) {
    case 0:
    case 1:
        if (text[item.end] == ',') {
            text.erase(item.start, item.end + 1 - item.start);
        } else {
            const std::size_t before = text.find_last_not_of(" \n", item.start - 1);
            const std::size_t from = text[before] == ',' ? before : item.start;
            text.erase(from, item.end - from);
        }
        break;
    case 2: insert(key.empty() ? value : word.key + word.value); break;
    case 3: text.replace(item.start, key.size(), word.key); break;
    case 4: set_value(random.chance(0.5F) ? word.value : any_of(random, items).value_in(text)); break;
    case 5: set_value(any_of(random, odd_values)); break;
    case 6:
    case 7: set_value(namesakes.empty() ? word.value : any_of(random, namesakes).value); break;
    default:
        if (value.find_first_of("-0123456789") == 0) {
            set_value(any_of(random, odd_numbers));
        } else if (value == "true" || value == "false") {
            set_value(value == "true" ? "false" : "true");
        } else if (key.starts_with("\"type\"") && random.chance(0.5F)) {
            text.insert(item.end - 1, any_of(random, shape_endings));
        } else {
            set_value(namesakes.empty() ? word.value : any_of(random, namesakes).value);
        }
    }
    return true;
}

} // namespace orrery::fuzz
