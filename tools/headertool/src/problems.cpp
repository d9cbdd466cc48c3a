#include "problems.h"

#include <algorithm>

namespace orrery::headertool {
namespace {

std::string to_string(const Place& place) {
    return place.file.empty() ? "orrery-headertool" : place.file + ':' + std::to_string(place.line);
}

} // namespace

void Problems::add(const Place& place, const std::string& message, const std::vector<Note>& notes) {
    const auto is_same = [&](const Problem& other) { return other.place == place && other.message == message; };
    if (std::ranges::none_of(errors_, is_same)) errors_.push_back({place, message, notes});
}

std::string Problems::report() const {
    std::string text;
    for (const Problem& error : errors_) {
        text += to_string(error.place) + ": error: " + error.message + '\n';
        for (const Note& note : error.notes) text += to_string(note.place) + ": note: " + note.message + '\n';
    }
    return text;
}

} // namespace orrery::headertool
