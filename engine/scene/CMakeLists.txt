orrery_module(scene USES core platform reflect events assets schedule serialize snapshot world TESTS orrery_allocation_counter)
