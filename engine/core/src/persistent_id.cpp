#include <orrery/core/persistent_id.h>

#include <orrery/core/random.h>

#include <algorithm>

namespace orrery {
namespace {

constexpr std::string_view symbols = "0123456789abcdefghijklmnopqrstuvwxyz_-";
constexpr std::uint64_t letters_and_digits = 36;

} // namespace

PersistentId::PersistentId(std::string_view text) {
    const std::optional<PersistentId> id = parse(text);
    ORRERY_CHECK(id, '"' + std::string(text) + "\" is no persistent id; use 1 to 12 of a-z, 0-9, _ and -");
    *this = *id;
}

std::optional<PersistentId> PersistentId::parse(std::string_view text) {
    if (text.empty() || text.size() > max_length) return std::nullopt;
    std::uint64_t bits = 0;
    for (const char symbol : text) {
        const std::size_t digit = symbols.find(symbol);
        if (digit == std::string_view::npos) return std::nullopt;
        bits = bits * symbols.size() + digit + 1;
    }
    return PersistentId(bits);
}

// Files refer to the parts of prefabs by these ids, so the formula is part of the format.
PersistentId PersistentId::derive(std::uint64_t scope, std::uint64_t key) {
    std::uint64_t random = RandomStream(scope).fork(key).bits();
    std::uint64_t bits = 0;
    for (std::size_t place = 0; place < max_length; ++place, random /= letters_and_digits) {
        bits = bits * symbols.size() + random % letters_and_digits + 1;
    }
    return PersistentId(bits);
}

std::string to_string(PersistentId id) {
    std::string text;
    for (std::uint64_t rest = id.bits(); rest != 0; rest = (rest - 1) / symbols.size()) {
        text += symbols[(rest - 1) % symbols.size()];
    }
    std::ranges::reverse(text);
    return text;
}

} // namespace orrery
