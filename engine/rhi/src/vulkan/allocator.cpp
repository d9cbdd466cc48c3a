// Vulkan Memory Allocator is a header, which one file has to compile.
#define VMA_IMPLEMENTATION
#include "api.h"
