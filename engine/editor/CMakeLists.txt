if(NOT ORRERY_WITH_EDITOR)
    return()
endif()

orrery_module(editor
    USES app editing
    PRIVATE implot::implot imgui::imgui ${CMAKE_DL_LIBS}
    TESTS imgui::imgui orrery_gpu_testing orrery_window_testing)
