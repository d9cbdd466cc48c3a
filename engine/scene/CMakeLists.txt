orrery_module(scene
    USES core platform reflect events assets schedule serialize snapshot world
    PRIVATE hwy::hwy
    TESTS orrery_allocation_counter)

# As in world.
target_compile_definitions(orrery_scene PRIVATE HWY_DISABLE_PCLMUL_AES HWY_COMPILE_ONLY_STATIC)
