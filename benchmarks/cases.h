#pragma once

namespace orrery::bench {

// Each registers the contestants of the file of that name.

void add_entities();
void add_transform_queries();
void add_transforms();
void add_schedule();
void add_saves();
void add_origin();
void add_events();
void add_frame();
void add_scaling();
void add_spatial();
void add_editor();

} // namespace orrery::bench
