# A library, so that tests and the benchmark can look inside a run.
add_library(openworld_game STATIC art.cpp generate.cpp game.cpp)
target_include_directories(openworld_game PUBLIC .)
target_link_libraries(openworld_game PUBLIC orrery::orrery PRIVATE arena_art)
orrery_enable_warnings(openworld_game)
orrery_precompile(openworld_game source)
orrery_batch(openworld_game 16)
orrery_reflect(openworld_game HEADERS components.h)
orrery_program(openworld main.cpp LINK openworld_game)
orrery_precompile(openworld source)

if(ORRERY_BUILD_BENCHMARKS)
    orrery_program(openworld-ticks ticks.cpp LINK openworld_game)
    orrery_precompile(openworld-ticks source)
endif()

orrery_tests(openworld openworld_game)
