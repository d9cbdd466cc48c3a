# The sample "openworld" uses it too.
file(GLOB sources CONFIGURE_DEPENDS art/*.cpp)
add_library(arena_art STATIC ${sources})
target_include_directories(arena_art INTERFACE .)
target_link_libraries(arena_art PUBLIC orrery::orrery)
orrery_enable_warnings(arena_art)
orrery_precompile(arena_art source)
orrery_batch(arena_art 16)

# A library, so that tests can look inside a run.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(arena_game STATIC ${sources})
target_include_directories(arena_game PUBLIC .)
target_link_libraries(arena_game PUBLIC arena_art)
orrery_enable_warnings(arena_game)
orrery_precompile(arena_game source)
orrery_batch(arena_game 16)
orrery_reflect(arena_game HEADERS components.h)
orrery_embed_text(arena_game stalker.lua)
orrery_program(arena main.cpp LINK arena_game $<TARGET_NAME_IF_EXISTS:orrery::editor>)
orrery_precompile(arena source)

orrery_tests(arena arena_game orrery::editing orrery_window_testing)
if(ORRERY_BUILD_TESTS)
    add_test(NAME arena.HasOneHashOnAnyWorkersInAReplayAndUnderRollback
        COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:arena> -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/check
            -P ${CMAKE_CURRENT_SOURCE_DIR}/tests/check_hashes.cmake)
    # ctest starts the costliest tests first, so that no core is left to finish a long one alone.
    set_tests_properties(arena.HasOneHashOnAnyWorkersInAReplayAndUnderRollback PROPERTIES COST 90)
endif()
