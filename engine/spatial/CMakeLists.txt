orrery_module(spatial USES core world schedule PRIVATE hwy::hwy TESTS orrery::rollback orrery_allocation_counter)

# As in world.
target_compile_definitions(orrery_spatial PRIVATE HWY_DISABLE_PCLMUL_AES HWY_COMPILE_ONLY_STATIC)
