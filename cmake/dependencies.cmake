# Plain find_package throughout, so that conda-forge, vcpkg, Conan and system packages all serve.

find_package(Threads REQUIRED)
find_package(EnTT 3.16 CONFIG REQUIRED)
find_package(glm CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(zstd CONFIG REQUIRED)

# Imports a C library that ships no CMake package, as <name>::<name>.
function(orrery_find_library name header)
    if(TARGET ${name}::${name})
        return()
    endif()
    find_library(${name}_LIBRARY ${name} REQUIRED)
    find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
    add_library(${name}::${name} UNKNOWN IMPORTED)
    set_target_properties(${name}::${name} PROPERTIES
        IMPORTED_LOCATION ${${name}_LIBRARY}
        INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

orrery_find_library(hwloc hwloc.h)
orrery_find_library(xxhash xxhash.h)

if(ORRERY_BUILD_TESTS)
    find_package(GTest CONFIG REQUIRED)
    include(GoogleTest)
endif()

if(ORRERY_BUILD_BENCHMARKS)
    find_package(benchmark CONFIG REQUIRED)
    find_package(Taskflow CONFIG REQUIRED)
endif()
