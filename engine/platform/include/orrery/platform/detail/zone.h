#pragma once

// Marks for the Tracy profiler, which are nothing without ORRERY_WITH_TRACY. For source files only.

#ifdef ORRERY_WITH_TRACY
#include <tracy/Tracy.hpp>

/// Times the rest of the scope, under a literal name.
#define ORRERY_ZONE(literal) ZoneScopedN(literal)
/// The same under a string or a path, which is copied.
#define ORRERY_NAMED_ZONE(text) ZoneTransientN(orrery_named_zone, (text).c_str(), true)
/// Ends a tick, which is Tracy's frame.
#define ORRERY_END_OF_TICK() FrameMark
#else
#define ORRERY_ZONE(literal) static_cast<void>(0)
#define ORRERY_NAMED_ZONE(text) static_cast<void>(0)
#define ORRERY_END_OF_TICK() static_cast<void>(0)
#endif
