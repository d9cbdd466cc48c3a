#pragma once

#include <orrery/core/detail/lower_case.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace orrery::reading {

using detail::lower_case;

/// The place and the cause of bad input. Any part of a reader throws it, and `read_model` turns it into an `Error`.
struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Text from a file, made short and printable for a message.
inline std::string excerpt(std::string_view text) {
    std::size_t length = text.size() < 120 ? text.size() : 120;
    while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length; // Keep UTF-8 whole.
    std::string result(text.substr(0, length));
    for (char& letter : result) {
        if (static_cast<unsigned char>(letter) < ' ') letter = '?';
    }
    return length < text.size() ? result + "..." : result;
}

inline std::string quote(std::string_view text) {
    return '"' + excerpt(text) + '"';
}

} // namespace orrery::reading
