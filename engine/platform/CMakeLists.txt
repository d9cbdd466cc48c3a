orrery_module(platform USES core PUBLIC Threads::Threads PRIVATE hwloc::hwloc TESTS orrery_allocation_counter)

if(ORRERY_WITH_TRACY)
    # Public, so that a game's own zones go to the same client.
    target_link_libraries(orrery_platform PUBLIC Tracy::TracyClient)
    target_compile_definitions(orrery_platform PUBLIC ORRERY_WITH_TRACY)
endif()
