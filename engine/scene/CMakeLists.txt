orrery_module(scene USES core platform reflect assets schedule serialize snapshot world TESTS orrery_allocation_counter)
