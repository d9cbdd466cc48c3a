# Plain find_package throughout, so that conda-forge, vcpkg, Conan and system packages all serve.
# What a module links is also found in orreryConfig.cmake.in.

find_package(Threads REQUIRED)
find_package(EnTT 3.16 CONFIG REQUIRED)
find_package(glm CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(zstd CONFIG REQUIRED)

include(${CMAKE_CURRENT_LIST_DIR}/find_library.cmake)
orrery_find_library(hwloc hwloc.h)
orrery_find_library(xxhash xxhash.h)

if(ORRERY_WITH_ASSIMP)
    find_package(assimp 6.0 CONFIG QUIET)
    find_package(ZLIB QUIET)
    if(NOT assimp_FOUND OR NOT ZLIB_FOUND)
        message(FATAL_ERROR "FBX and OBJ need assimp 6 and zlib. "
            "To build Orrery without them, set ORRERY_WITH_ASSIMP to OFF.")
    endif()
endif()

if(ORRERY_WITH_IMAGES)
    find_package(PNG 1.6 QUIET)
    find_package(JPEG QUIET)
    if(NOT PNG_FOUND OR NOT JPEG_FOUND)
        message(FATAL_ERROR "Pictures need libpng 1.6, zlib and libjpeg-turbo. "
            "To build Orrery without them, set ORRERY_WITH_IMAGES to OFF.")
    endif()
endif()

if(ORRERY_WITH_JOLT)
    find_package(Jolt CONFIG QUIET)
    if(NOT Jolt_FOUND)
        message(FATAL_ERROR "Physics needs Jolt 5.5. To build Orrery without it, set ORRERY_WITH_JOLT to OFF.")
    endif()
    # Jolt's package picks its definitions by the user's configuration. Where it holds only the Distribution library,
    # as conda-forge's does, those for Debug and Release describe a library that is not there.
    get_target_property(jolt_configurations Jolt::Jolt IMPORTED_CONFIGURATIONS)
    if(jolt_configurations STREQUAL "DISTRIBUTION")
        get_target_property(jolt_definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
        string(REGEX REPLACE "\\$<\\$<CONFIG:[^>]*>:[^>]*>;?" "" jolt_definitions "${jolt_definitions}")
        set_property(TARGET Jolt::Jolt PROPERTY INTERFACE_COMPILE_DEFINITIONS ${jolt_definitions} JPH_NO_DEBUG)
    endif()
endif()

if(ORRERY_WITH_LUA)
    find_package(Lua 5.5 QUIET)
    if(NOT Lua_FOUND)
        message(FATAL_ERROR "Scripts need Lua 5.5. To build Orrery without it, set ORRERY_WITH_LUA to OFF.")
    endif()
    orrery_import_lua()
endif()

if(ORRERY_WITH_VULKAN)
    find_path(ORRERY_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h)
    find_path(ORRERY_VMA_INCLUDE_DIR vk_mem_alloc.h PATH_SUFFIXES vma)
    find_program(ORRERY_GLSLC glslc)
    if(NOT ORRERY_VULKAN_INCLUDE_DIR OR NOT ORRERY_VMA_INCLUDE_DIR OR NOT ORRERY_GLSLC)
        message(FATAL_ERROR "Drawing needs the Vulkan headers, Vulkan Memory Allocator and glslc. "
            "To build Orrery without them, set ORRERY_WITH_VULKAN to OFF.")
    endif()
endif()

if(ORRERY_WITH_WINDOW)
    find_package(glfw3 CONFIG QUIET)
    if(NOT ORRERY_WITH_VULKAN OR NOT glfw3_FOUND)
        message(FATAL_ERROR "A window needs ORRERY_WITH_VULKAN and GLFW. "
            "To build Orrery without one, set ORRERY_WITH_WINDOW to OFF.")
    endif()
    # Not its CMake package, which would have every user find SDL2 and a Vulkan loader.
    orrery_find_library(imgui imgui.h)
endif()

if(ORRERY_WITH_EDITOR)
    find_library(implot_LIBRARY implot)
    if(NOT ORRERY_WITH_WINDOW OR NOT implot_LIBRARY)
        message(FATAL_ERROR "The editor needs ORRERY_WITH_WINDOW and ImPlot. "
            "To build Orrery without it, set ORRERY_WITH_EDITOR to OFF.")
    endif()
    orrery_find_library(implot implot.h)
endif()

if(ORRERY_WITH_TRACY)
    find_package(Tracy CONFIG QUIET)
    if(NOT Tracy_FOUND)
        message(FATAL_ERROR "ORRERY_WITH_TRACY needs Tracy's client. Install it, and set Tracy_ROOT to its prefix.")
    endif()
endif()

if(ORRERY_BUILD_HEADER_TOOL AND NOT ORRERY_HEADER_TOOL_PROGRAM)
    find_package(inja CONFIG QUIET)
    find_library(clang_LIBRARY clang)
    find_path(clang_INCLUDE_DIR clang-c/Index.h)
    if(clang_LIBRARY)
        # libclang cannot find its own stddef.h and intrinsics. They lie beside it, under its version.
        file(REAL_PATH ${clang_LIBRARY} clang_folder)
        cmake_path(GET clang_folder PARENT_PATH clang_folder)
        file(GLOB clang_versions ${clang_folder}/clang/2[1-9] ${clang_folder}/clang/[3-9][0-9])
        list(REVERSE clang_versions)
        find_path(ORRERY_CLANG_RESOURCES include/stddef.h PATHS ${clang_versions} NO_DEFAULT_PATH)
    endif()
    if(NOT inja_FOUND OR NOT clang_INCLUDE_DIR OR NOT ORRERY_CLANG_RESOURCES)
        message(FATAL_ERROR "The header tool needs inja, and libclang 21 or later with its lib/clang/<version> folder. "
            "To build Orrery without the tool, set ORRERY_BUILD_HEADER_TOOL to OFF.")
    endif()
    orrery_find_library(clang clang-c/Index.h)
endif()

if(ORRERY_BUILD_TESTS)
    find_package(GTest CONFIG REQUIRED)
    include(GoogleTest)
endif()

if(ORRERY_BUILD_BENCHMARKS)
    find_package(benchmark CONFIG REQUIRED)
    find_package(Taskflow CONFIG REQUIRED)
    find_package(TBB CONFIG REQUIRED)
endif()
