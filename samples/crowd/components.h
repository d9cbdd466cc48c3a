#pragma once

#include <orrery/reflect/annotate.h>

struct ORRERY_REFLECT() Walker {
    ORRERY_FIELD(1) float heading = 0; ///< Radians from +Z.
    ORRERY_FIELD(2) float turning = 0; ///< Radians a second.
};

struct ORRERY_REFLECT() Square {
    ORRERY_FIELD(1, min = 0) float radius = 0;
};
