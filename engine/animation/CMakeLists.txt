orrery_module(animation USES core assets gameplay scene schedule snapshot world TESTS orrery_allocation_counter)
