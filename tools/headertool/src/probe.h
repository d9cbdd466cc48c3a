#pragma once

// libclang evaluates only what a source file holds. To learn the value of `max = 2 * limit`, or whether a struct can be
// default-constructed, the headers are parsed a second time with a constant written in for each question.

#include "annotation.h"

#include <cstdint>

namespace orrery::headertool {

struct Number {
    double real;
    std::optional<std::uint64_t> whole; ///< Set for an integer that is not negative.
};

/// What is parsed: a main file that includes the headers.
struct Source {
    std::string path;
    std::string text;
    std::vector<std::string> flags;
};

class Probe {
public:
    /// Asks about all of `annotations`. An expression that does not compile is an error on its annotation's line.
    Probe(const Source& source, const Unit& unit, std::span<const Annotation> annotations, Problems& problems);

    /// The value of one of an annotation's options. None if it is not a number.
    std::optional<Number> number(const Annotation& annotation, const std::string& expression) const;

    /// Of the struct that an `ORRERY_REFLECT` is on.
    bool default_constructible(const Annotation& annotation) const;
    bool nothrow_movable(const Annotation& annotation) const;

private:
    std::string ask(const Annotation& annotation, const std::string& expression);

    /// Indices into `answers_`, by annotation and expression.
    std::map<std::pair<unsigned, std::string>, std::size_t> questions_;
    std::vector<std::optional<Number>> answers_;
};

} // namespace orrery::headertool
