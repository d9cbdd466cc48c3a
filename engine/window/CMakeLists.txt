orrery_module(window USES core)

if(ORRERY_WITH_WINDOW)
    target_link_libraries(orrery_window PRIVATE glfw)
    target_include_directories(orrery_window SYSTEM PRIVATE ${ORRERY_VULKAN_INCLUDE_DIR})
    target_compile_definitions(orrery_window PRIVATE ORRERY_WITH_WINDOW)
endif()
