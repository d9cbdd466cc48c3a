#pragma once

namespace orrery::tool {

// Each takes the arguments from its own name on, and returns the exit status.

int new_project(int argc, const char* const* argv);
int run(int argc, const char* const* argv);
int edit(int argc, const char* const* argv);
int inspect(int argc, const char* const* argv);
int convert(int argc, const char* const* argv);
int partition(int argc, const char* const* argv);

} // namespace orrery::tool
