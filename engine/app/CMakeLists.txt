orrery_module(app
    USES core platform window events rhi assets world schedule serialize snapshot scene render
        gameplay input rollback spatial animation replay streaming
    PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json
    TESTS orrery_allocation_counter orrery_gpu_testing orrery_window_testing nlohmann_json::nlohmann_json)

if(ORRERY_WITH_JOLT)
    target_link_libraries(orrery_app PUBLIC orrery::physics)
endif()

if(ORRERY_WITH_LUA)
    target_link_libraries(orrery_app PUBLIC orrery::script)
endif()

orrery_shaders(orrery_app FILES shaders/overlay.vert shaders/overlay.frag)
if(ORRERY_WITH_WINDOW)
    target_link_libraries(orrery_app PRIVATE imgui::imgui)
    set_source_files_properties(src/imgui_painter.cpp src/overlay.cpp PROPERTIES COMPILE_DEFINITIONS ORRERY_WITH_WINDOW)
endif()

if(TARGET app_tests)
    target_compile_definitions(app_tests PRIVATE ORRERY_WITH_IMAGES=$<BOOL:${ORRERY_WITH_IMAGES}>)
    target_link_libraries(app_tests PRIVATE orrery_render_testing orrery_spatial_testing)
endif()

# What a game links.
add_library(orrery::orrery ALIAS orrery_app)
