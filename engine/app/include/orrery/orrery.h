#pragma once

// What most games need. These have headers of their own: the editor, editing, streaming, checkpoints, replay, render
// and rhi.

#include <orrery/animation/animation.h>
#include <orrery/app/app.h>
#include <orrery/assets/shapes.h>
#include <orrery/gameplay/state_machine.h>
#include <orrery/platform/file.h>
#include <orrery/platform/worker_pool.h>
#include <orrery/reflect/annotate.h>
#include <orrery/scene/mesh.h>
#include <orrery/scene/model.h>
#include <orrery/scene/origin.h>
#include <orrery/scene/prefab.h>
#include <orrery/scene/scene_files.h>
#include <orrery/scene/simulation.h>
#include <orrery/scene/suspended.h>
#include <orrery/snapshot/hud.h>
#include <orrery/spatial/spatial.h>
#include <orrery/world/accessor.h>
#include <orrery/world/commands.h>
#include <orrery/world/watch.h>

// A build without Jolt has no physics.
#if __has_include(<orrery/physics/physics.h>)
#include <orrery/physics/physics.h>
#endif

// A build without Lua has no scripts.
#if __has_include(<orrery/script/scripts.h>)
#include <orrery/script/scripts.h>
#endif
