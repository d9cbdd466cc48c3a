cmake_minimum_required(VERSION 3.25)
project(orrery VERSION 0.1.0 LANGUAGES CXX)

option(ORRERY_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_BUILD_PROGRAMS "Build the orrery tool and the samples" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_BUILD_BENCHMARKS "Build orrery-bench" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_BUILD_HEADER_TOOL "Build the tool behind orrery_reflect when it is used; needs libclang and inja" ON)
set(ORRERY_HEADER_TOOL_PROGRAM "" CACHE FILEPATH "A built orrery-headertool for orrery_reflect to use instead")
option(ORRERY_WARNINGS_AS_ERRORS "Fail on a compiler warning in Orrery's own code" OFF)
set(ORRERY_SANITIZE "" CACHE STRING "The value of -fsanitize=, if any")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(ORRERY_ARCH "x86-64-v3" CACHE STRING "The value of -march=; empty for the compiler's default")
endif()

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)
include(cmake/reflect.cmake)
include(cmake/targets.cmake)

if(ORRERY_BUILD_TESTS)
    enable_testing()
    add_subdirectory(testing)
endif()

foreach(module IN LISTS ORRERY_MODULES)
    add_subdirectory(engine/${module})
endforeach()

if(ORRERY_BUILD_HEADER_TOOL AND NOT ORRERY_HEADER_TOOL_PROGRAM)
    add_subdirectory(tools/headertool)
endif()

if(ORRERY_BUILD_PROGRAMS)
    add_subdirectory(samples)
    add_subdirectory(tools/orrery)
endif()

if(ORRERY_BUILD_BENCHMARKS)
    add_subdirectory(benchmarks)
endif()
