#pragma once
#include <orrery/reflect/annotate.h>

struct ORRERY_REFLECT() Player {};
struct ORRERY_REFLECT() Coin {};

struct ORRERY_REFLECT() Score {
    ORRERY_FIELD(1) int coins = 0;
};
