#pragma once
#include <orrery/reflect/annotate.h>

struct ORRERY_REFLECT() Falling {
    ORRERY_FIELD(1, min = 0) float speed;
};
