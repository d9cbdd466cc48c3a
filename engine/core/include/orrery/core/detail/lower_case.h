#pragma once

#include <string>

namespace orrery::detail {

/// Changes only A to Z, whatever the locale.
inline std::string lower_case(std::string text) {
    for (char& letter : text) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return text;
}

} // namespace orrery::detail
