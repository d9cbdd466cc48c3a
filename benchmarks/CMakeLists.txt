file(GLOB sources CONFIGURE_DEPENDS *.cpp)
orrery_program(orrery-bench ${sources}
    LINK orrery::app orrery::editing orrery::spatial benchmark::benchmark Taskflow::Taskflow TBB::tbb)

if(ORRERY_BUILD_TESTS)
    # One iteration of everything, for the checks that the contestants agree. Nothing is timed here.
    add_test(NAME benchmarks.ContestantsAgree COMMAND orrery-bench --benchmark_dry_run)
endif()

if(ORRERY_WITH_JOLT)
    target_link_libraries(orrery-bench PRIVATE orrery::physics)
    set_property(SOURCE origin.cpp APPEND PROPERTY COMPILE_DEFINITIONS ORRERY_WITH_JOLT)
endif()

if(ORRERY_WITH_EDITOR)
    target_link_libraries(orrery-bench PRIVATE orrery::editor imgui::imgui)
    set_property(SOURCE editor.cpp APPEND PROPERTY INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/engine/editor/src)
endif()
