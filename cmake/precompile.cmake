# Parsing the standard library, glm, EnTT and gtest takes most of the time of a small file, so Orrery's own targets share
# two precompiled headers. They hold nothing of Orrery's, and ./dev lint reads each file without them.

set(orrery_common_headers
    <algorithm> <array> <atomic> <charconv> <chrono> <cmath> <filesystem> <format> <functional> <list> <map> <memory>
    <mutex> <optional> <ranges> <set> <span> <string> <thread> <unordered_map> <variant> <vector>
    <entt/entity/registry.hpp> <glm/glm.hpp> <glm/gtc/quaternion.hpp>)

# Gives `target` the shared header of its `kind`: source or tests.
function(orrery_precompile target kind)
    if(NOT ORRERY_PRECOMPILE)
        return()
    endif()
    set(holder orrery_precompiled_${kind})
    if(NOT TARGET ${holder})
        file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
        add_library(${holder} OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
        target_link_libraries(${holder} PRIVATE EnTT::EnTT glm::glm)
        target_compile_features(${holder} PRIVATE cxx_std_20)
        target_compile_options(${holder} PRIVATE $<TARGET_PROPERTY:orrery_core,INTERFACE_COMPILE_OPTIONS>)
        orrery_enable_warnings(${holder})
        target_precompile_headers(${holder} PRIVATE ${orrery_common_headers})
        # A compiled header's bytes differ from one checkout to the next. ./dev has ccache hash this in their place.
        file(CONFIGURE OUTPUT CMakeFiles/${holder}.dir/cmake_pch.hxx.gch.sum CONTENT "${kind} ${orrery_common_headers}")
        if(kind STREQUAL "tests")
            target_link_libraries(${holder} PRIVATE GTest::gmock)
            target_compile_options(${holder} PRIVATE $<$<CONFIG:Release>:-O1>)
            target_precompile_headers(${holder} PRIVATE <gmock/gmock.h>)
        endif()
    endif()
    target_precompile_headers(${target} REUSE_FROM ${holder})
endfunction()
