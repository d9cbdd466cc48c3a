orrery_module(streaming USES core platform reflect events assets world schedule serialize scene
    TESTS orrery::rollback orrery_allocation_counter)
