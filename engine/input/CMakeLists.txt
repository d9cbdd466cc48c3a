orrery_module(input USES core events window world schedule TESTS orrery::serialize orrery_allocation_counter)
