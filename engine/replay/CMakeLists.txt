orrery_module(replay
    USES core platform reflect events assets world schedule serialize
    TESTS orrery::scene orrery::rollback orrery_allocation_counter)

if(TARGET replay_tests)
    set_source_files_properties(tests/format_test.cpp PROPERTIES
        COMPILE_DEFINITIONS ORRERY_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/tests/fixtures")
endif()
