orrery_module(core PUBLIC glm::glm PRIVATE xxhash::xxhash)

target_compile_features(orrery_core PUBLIC cxx_std_20)
# A compiler that may fuse a*b+c does so in one inlined copy of a function and not in another, so the same
# entity could get different bits from a vectorised loop and from its remainder.
target_compile_options(orrery_core PUBLIC -ffp-contract=off)
if(ORRERY_ARCH)
    target_compile_options(orrery_core PUBLIC -march=${ORRERY_ARCH})
endif()
if(ORRERY_SANITIZE)
    target_compile_options(orrery_core PUBLIC
        -fsanitize=${ORRERY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(orrery_core PUBLIC -fsanitize=${ORRERY_SANITIZE})
endif()
