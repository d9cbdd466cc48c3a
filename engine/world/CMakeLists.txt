orrery_module(world USES core platform reflect PUBLIC EnTT::EnTT PRIVATE hwy::hwy)

# Highway would hold out for AES, which no x86-64 level includes, before it used AVX2.
target_compile_definitions(orrery_world PRIVATE HWY_DISABLE_PCLMUL_AES HWY_COMPILE_ONLY_STATIC)
