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

    set(compile_limits ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -x c++
        ${CMAKE_CURRENT_SOURCE_DIR}/tests/limits.cpp.in)
    set(includes "-I$<JOIN:$<TARGET_PROPERTY:orrery_app,INCLUDE_DIRECTORIES>,;-I>")
    add_test(NAME app.AtTheLimit.OfATypeItCompiles COMMAND_EXPAND_LISTS COMMAND ${compile_limits} "${includes}" -DPAST=0)
    add_test(NAME app.JustPastTheLimit.OfATypeItDoesNotCompile COMMAND_EXPAND_LISTS
        COMMAND ${compile_limits} "${includes}" -DPAST=1)
    set(causes "16 terms" "64 states" "over-aligned" "1,024 bytes" "1,024 bytes" "at most 64 bytes" "128 bytes")
    list(TRANSFORM causes PREPEND "error: static assertion failed[^\n]*")
    list(JOIN causes ".*" errors)
    set_tests_properties(app.JustPastTheLimit.OfATypeItDoesNotCompile PROPERTIES PASS_REGULAR_EXPRESSION "${errors}")
endif()

# What a game links.
add_library(orrery::orrery ALIAS orrery_app)
