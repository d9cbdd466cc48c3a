orrery_module(input USES core events window world schedule TESTS orrery_allocation_counter)
