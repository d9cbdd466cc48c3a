orrery_module(replay
    USES core platform reflect events assets world schedule serialize
    TESTS orrery::scene orrery::rollback orrery_allocation_counter)
