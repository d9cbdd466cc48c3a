#pragma once

#include <compare>
#include <string>
#include <vector>

namespace orrery::headertool {

/// Where something is written, as `__FILE__` and `__LINE__` would have it.
struct Place {
    std::string file; ///< Empty for a compiler flag.
    unsigned line = 0;

    friend auto operator<=>(const Place&, const Place&) = default;
};

/// A second place that explains an error.
struct Note {
    Place place;
    std::string message;
};

struct Problem {
    Place place;
    std::string message;
    std::vector<Note> notes;
};

/// The errors of one run. Each step adds all that it can find, so that one build shows them together.
class Problems {
public:
    /// An error that is there already is dropped: a base is read once for each struct that derives from it.
    void add(const Place& place, const std::string& message, const std::vector<Note>& notes = {});

    bool any() const { return !errors_.empty(); }

    /// Lines of `file:line: error: ...`, which editors can follow.
    std::string report() const;

private:
    std::vector<Problem> errors_;
};

} // namespace orrery::headertool
