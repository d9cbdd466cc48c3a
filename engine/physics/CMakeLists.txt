if(NOT ORRERY_WITH_JOLT)
    return()
endif()

orrery_module(physics USES core platform events assets world schedule snapshot scene
    PRIVATE Jolt::Jolt
    TESTS orrery::rollback orrery::serialize orrery::spatial orrery_allocation_counter)

# Jolt's flags are not those of the shared header.
set_target_properties(orrery_physics PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
# Jolt is built without RTTI. Only the file that needs to does likewise: the others share templates with the engine.
set_source_files_properties(src/jolt.cpp PROPERTIES COMPILE_OPTIONS -fno-rtti)
if(ORRERY_SANITIZE)
    # That check needs RTTI. A library's flags come after those of the ones before it, which turn it on.
    add_library(orrery_no_vptr_check INTERFACE)
    target_compile_options(orrery_no_vptr_check INTERFACE -fno-sanitize=vptr)
    target_link_libraries(orrery_physics PRIVATE orrery_no_vptr_check)
endif()
