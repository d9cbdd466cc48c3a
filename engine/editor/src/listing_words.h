#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace orrery::editor::listing {

/// Turns the capitals of ASCII, Latin-1, Latin Extended-A, and the basic Greek and Cyrillic alphabets into small
/// letters, whatever the locale. All other bytes stay, valid UTF-8 or not.
void fold_case(std::string& text);

/// The words of a search, folded.
std::vector<std::string> split_words(std::string_view search);

/// Tells whether a name holds each of some folded words, in any order and any case.
class WordMatcher {
public:
    explicit WordMatcher(std::vector<std::string> words) : words_(std::move(words)) {}

    bool empty() const { return words_.empty(); }
    bool matches(std::string_view name);

private:
    std::vector<std::string> words_;
    std::string folded_; // Scratch.
};

} // namespace orrery::editor::listing
