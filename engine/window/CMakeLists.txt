orrery_module(window USES core)

if(ORRERY_WITH_WINDOW)
    target_link_libraries(orrery_window PRIVATE glfw Vulkan::Headers)
    target_compile_definitions(orrery_window PRIVATE ORRERY_WITH_WINDOW)
endif()
