#pragma once

#include "parts.h"

#include <orrery/core/random.h>

namespace orrery::fuzz {

/// Changes one part of an input. JSON mostly stays JSON, since a reader's parser is only its first step.
class Mutator {
public:
    /// The seeds are also its dictionary: their parts, and the members and values of their JSON.
    explicit Mutator(const std::vector<std::string>& seeds);

    std::string mutate(std::string_view input, RandomStream& random) const;

private:
    struct Word {
        std::string key;
        std::string value;
    };

    bool mutate_json(std::string& text, RandomStream& random) const;

    Parts parts_;
    std::vector<Word> words_; ///< In order of key.
};

} // namespace orrery::fuzz
