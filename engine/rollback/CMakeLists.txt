orrery_module(rollback USES core platform events assets world schedule scene TESTS orrery_allocation_counter)
