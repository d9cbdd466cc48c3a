#pragma once

// Everything that a game needs.

#include <orrery/animation/animation.h>
#include <orrery/app/app.h>
#include <orrery/platform/worker_pool.h>
#include <orrery/scene/model.h>
#include <orrery/world/commands.h>
#include <orrery/world/watch.h>
