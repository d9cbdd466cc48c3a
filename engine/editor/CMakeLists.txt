if(NOT ORRERY_WITH_EDITOR)
    return()
endif()

# Each of its many small files would parse the headers of the whole engine.
orrery_module(editor UNITY
    USES app editing
    PRIVATE implot::implot imgui::imgui ${CMAKE_DL_LIBS}
    TESTS imgui::imgui orrery_gpu_testing orrery_window_testing)
