#pragma once
#include <orrery/core/entity.h>
#include <orrery/reflect/annotate.h>

struct ORRERY_REFLECT() Falling {
    ORRERY_FIELD(1, min = 0) float speed;
};

struct ORRERY_REFLECT() Landed {
    ORRERY_FIELD(1) orrery::Entity who;
};
