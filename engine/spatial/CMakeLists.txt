orrery_module(spatial USES core world schedule PRIVATE hwy::hwy
    TESTS orrery::scene orrery_spatial_testing orrery_allocation_counter)

# As in world.
target_compile_definitions(orrery_spatial PRIVATE HWY_DISABLE_PCLMUL_AES HWY_COMPILE_ONLY_STATIC)

if(ORRERY_BUILD_TESTS)
    # <orrery/testing/brute_force.h>, for any test that checks an index.
    add_library(orrery_spatial_testing INTERFACE)
    target_include_directories(orrery_spatial_testing INTERFACE tests/include)
endif()
