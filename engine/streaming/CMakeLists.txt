orrery_module(streaming USES core platform reflect events assets world schedule serialize scene
    TESTS orrery::rollback orrery_allocation_counter)

if(TARGET streaming_tests)
    set_source_files_properties(tests/partition_test.cpp PROPERTIES
        COMPILE_DEFINITIONS ORRERY_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/tests/fixtures")
endif()
