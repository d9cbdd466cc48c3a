orrery_module(window USES core TESTS orrery_window_testing)

if(ORRERY_WITH_WINDOW)
    target_link_libraries(orrery_window PRIVATE glfw)
    target_include_directories(orrery_window SYSTEM PRIVATE ${ORRERY_VULKAN_INCLUDE_DIR})
    target_compile_definitions(orrery_window PRIVATE ORRERY_WITH_WINDOW)
endif()

if(ORRERY_BUILD_TESTS)
    # <orrery/testing/virtual_display.h>, for any test that opens a window.
    add_library(orrery_window_testing INTERFACE)
    target_include_directories(orrery_window_testing INTERFACE tests/include)
    target_link_libraries(orrery_window_testing INTERFACE orrery::window)
endif()
