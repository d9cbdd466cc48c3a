orrery_module(events USES core PUBLIC Threads::Threads TESTS orrery_allocation_counter)
