#include "listing_words.h"

#include <algorithm>

namespace orrery::editor::listing {
namespace {

/// Both take two bytes in UTF-8.
unsigned small_letter_of(unsigned code) {
    const auto within = [&](unsigned first, unsigned last) { return code >= first && code <= last; };
    if ((within(0xC0, 0xDE) && code != 0xD7) || within(0x391, 0x3AB) || within(0x410, 0x42F)) return code + 0x20;
    if (within(0x400, 0x40F)) return code + 0x50;
    // In these, each small letter follows its capital.
    if (within(0x100, 0x12F) || within(0x132, 0x137) || within(0x14A, 0x177)) return code | 1;
    if (within(0x139, 0x148) || within(0x179, 0x17E)) return code + code % 2;
    constexpr unsigned final_sigma = 0x3C2;
    return code == final_sigma ? code + 1 : code;
}

} // namespace

void fold_case(std::string& text) {
    for (std::size_t at = 0; at < text.size(); ++at) {
        const unsigned lead = static_cast<unsigned char>(text[at]);
        if (lead >= 'A' && lead <= 'Z') text[at] = static_cast<char>(lead - 'A' + 'a');
        if ((lead & 0xE0) != 0xC0) continue;
        const unsigned trail = static_cast<unsigned char>(text[at + 1]); // At worst the string's terminator.
        if ((trail & 0xC0) != 0x80) continue;
        const unsigned code = small_letter_of((lead & 0x1F) << 6 | (trail & 0x3F));
        text[at] = static_cast<char>(0xC0 | code >> 6);
        text[++at] = static_cast<char>(0x80 | (code & 0x3F));
    }
}

std::vector<std::string> split_words(std::string_view search) {
    std::vector<std::string> words;
    for (std::size_t at = 0; (at = search.find_first_not_of(' ', at)) != search.npos; at += words.back().size())
        fold_case(words.emplace_back(search.substr(at, search.find(' ', at) - at)));
    return words;
}

bool WordMatcher::matches(std::string_view name) {
    folded_ = name;
    fold_case(folded_);
    return std::ranges::all_of(words_, [&](const std::string& word) { return folded_.find(word) != folded_.npos; });
}

} // namespace orrery::editor::listing
