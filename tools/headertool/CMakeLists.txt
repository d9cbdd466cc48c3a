file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
orrery_program(orrery-headertool ${sources} LINK orrery::platform clang::clang pantor::inja)
orrery_batch(orrery-headertool 6)
target_compile_definitions(orrery-headertool PRIVATE ORRERY_CLANG_RESOURCES="${ORRERY_CLANG_RESOURCES}")
# Its time is spent in libclang, and a game's first build waits for it.
target_compile_options(orrery-headertool PRIVATE -O0)
if(NOT ORRERY_INSTALL)
    set_target_properties(orrery-headertool PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

orrery_tests(headertool orrery::orrery)
if(NOT TARGET headertool_tests)
    return()
endif()

add_library(headertool_items STATIC)
target_include_directories(headertool_items PUBLIC tests/items)
target_link_libraries(headertool_items PUBLIC orrery::world)
target_compile_definitions(headertool_items PUBLIC "ITEM_PREFIX=\"item.\"")
orrery_enable_warnings(headertool_items)
orrery_reflect(headertool_items HEADERS tests/items/items.h)

target_link_libraries(headertool_tests PRIVATE headertool_items)
orrery_reflect(headertool_tests HEADERS tests/game/actors.h tests/game/every_type.h)
target_compile_definitions(headertool_tests PRIVATE HEADERTOOL="$<TARGET_FILE:orrery-headertool>"
    HEADERTOOL_FLAGS="${CMAKE_CURRENT_BINARY_DIR}/headertool_items.reflect/flags-$<CONFIG>.txt")

# These build a project of their own, to which this build's flags make no difference.
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT ORRERY_SANITIZE)
    function(outside_test name script)
        add_test(NAME headertool.Outside.${name} COMMAND ${CMAKE_COMMAND}
            -DTOOL=$<TARGET_FILE:orrery-headertool> -DCOMPILER=${CMAKE_CXX_COMPILER} -DGENERATOR=${CMAKE_GENERATOR}
            "-DPREFIXES=${CMAKE_PREFIX_PATH}" -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/${script}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/tests/outside/${script}.cmake)
        set_tests_properties(headertool.Outside.${name} PROPERTIES COST 20)
    endfunction()
    outside_test(OnlyWhatAChangeReachesIsRebuilt rebuilds)
    outside_test(StaleCodeDoesNotCompile stale)
    outside_test(WithoutLibclangOnlyReflectionFails without_tool)
endif()
