# What the tests of every module share.
add_library(orrery_testing STATIC src/files.cpp src/geometry.cpp)
target_include_directories(orrery_testing PUBLIC include)
target_link_libraries(orrery_testing PUBLIC orrery::core GTest::gmock GTest::gtest_main)
orrery_enable_warnings(orrery_testing)

set(ORRERY_MODELS ${PROJECT_SOURCE_DIR}/../shared/models CACHE PATH
    "A folder of public sample models. The tests that read it skip without it.")
set_source_files_properties(src/files.cpp PROPERTIES
    COMPILE_DEFINITIONS "ORRERY_MODELS=\"${ORRERY_MODELS}\";ORRERY_ENGINE=\"${PROJECT_SOURCE_DIR}/engine\"")

# Linking this replaces operator new with one that counts.
add_library(orrery_allocation_counter OBJECT src/allocations.cpp)
target_link_libraries(orrery_allocation_counter PUBLIC orrery_testing)
orrery_enable_warnings(orrery_allocation_counter)

add_test(NAME layers.AnUpwardIncludeIsRefused COMMAND ${CMAKE_COMMAND}
    -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/layers -P ${CMAKE_CURRENT_SOURCE_DIR}/test_layer_check.cmake)
