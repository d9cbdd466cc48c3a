#pragma once

#include <orrery/assets/assets.h>

/// Generates a figure of boxes, about 1.9 m tall and facing +Z, whose one clip is a stride.
orrery::Handle<orrery::Model> make_walker(orrery::Assets& assets);
