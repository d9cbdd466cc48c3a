orrery_module(platform USES core PUBLIC Threads::Threads PRIVATE hwloc::hwloc TESTS orrery_allocation_counter)
