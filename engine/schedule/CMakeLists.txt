orrery_module(schedule USES core platform events assets world TESTS orrery_allocation_counter)
