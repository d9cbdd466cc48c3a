#pragma once

// A library with an orrery_reflect call of its own.

#include <orrery/reflect/annotate.h>

#include <cstdint>

namespace items {

enum class ORRERY_REFLECT() Rarity : std::uint8_t { Common = 1, Rare = 7, Usual = Common };

struct ORRERY_REFLECT(name = ITEM_PREFIX "Potion") Potion {
    ORRERY_FIELD(1) Rarity rarity = Rarity::Common;
};

struct ORRERY_REFLECT() Shop {};

} // namespace items
