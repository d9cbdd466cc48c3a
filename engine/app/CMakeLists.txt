orrery_module(app
    USES core platform events assets world schedule serialize snapshot scene gameplay animation
    PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json
    TESTS orrery_allocation_counter nlohmann_json::nlohmann_json)

if(TARGET app_tests)
    set_source_files_properties(tests/format_test.cpp PROPERTIES
        COMPILE_DEFINITIONS ORRERY_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/tests/fixtures")
    target_link_libraries(app_tests PRIVATE orrery_render_testing)
endif()

# What a game links.
add_library(orrery::orrery ALIAS orrery_app)
