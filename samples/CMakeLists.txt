if(NOT ORRERY_BUILD_HEADER_TOOL AND NOT ORRERY_HEADER_TOOL_PROGRAM)
    message(STATUS "The samples are left out, because they need the header tool")
    return()
endif()

foreach(model agent.gltf ship.gltf)
    configure_file(assets/${model} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/assets/${model} COPYONLY)
endforeach()

foreach(sample hello crowd)
    file(GLOB sources CONFIGURE_DEPENDS ${sample}/*.cpp)
    orrery_program(${sample} ${sources} LINK orrery::orrery)
    orrery_precompile(${sample} source)
    orrery_batch(${sample} 16)
    orrery_reflect(${sample} HEADERS ${sample}/components.h)
endforeach()

# A library, so that a test can look inside a run.
add_library(swarm_game STATIC swarm/swarm.cpp)
target_include_directories(swarm_game PUBLIC swarm)
target_link_libraries(swarm_game PUBLIC orrery::orrery)
orrery_enable_warnings(swarm_game)
orrery_precompile(swarm_game source)
orrery_reflect(swarm_game HEADERS swarm/components.h)
orrery_program(swarm swarm/main.cpp LINK swarm_game)
orrery_precompile(swarm source)

if(ORRERY_WITH_JOLT)
    add_subdirectory(arena)
    add_subdirectory(openworld)
    add_subdirectory(tutorial)
endif()

if(NOT ORRERY_BUILD_TESTS)
    return()
endif()

orrery_tests(samples swarm_game orrery_allocation_counter)

function(check_sample sample seeded)
    add_test(NAME samples.${sample}.HasOneHashOnAnyWorkersAndFrameRate
        COMMAND ${CMAKE_COMMAND} "-DPROGRAM=$<TARGET_FILE:${sample}>;${ARGN}" -DSEEDED=${seeded}
            -DSAVE=${CMAKE_CURRENT_BINARY_DIR}/${sample}.scene.bin -P ${CMAKE_CURRENT_SOURCE_DIR}/check_sample.cmake)
    set_tests_properties(samples.${sample}.HasOneHashOnAnyWorkersAndFrameRate PROPERTIES COST 10)
endfunction()
check_sample(hello OFF)
check_sample(crowd ON --count 600)
check_sample(swarm ON --count 3000)
if(ORRERY_WITH_JOLT)
    check_sample(tutorial ON --autopilot)
    check_sample(openworld OFF --cells 4 --view 48 --world ${CMAKE_CURRENT_BINARY_DIR}/openworld.cells)
endif()

function(check_listing sample page)
    add_test(NAME samples.${sample}.IsWhatTheManualLists
        COMMAND ${CMAKE_COMMAND} -DSAMPLE=${sample} -DPAGE=${page} -P ${CMAKE_CURRENT_SOURCE_DIR}/check_listing.cmake)
endfunction()
check_listing(hello README.md)
check_listing(tutorial docs/tutorial.md)
