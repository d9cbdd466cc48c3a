file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(orrery_fuzz_targets STATIC ${sources})
target_link_libraries(orrery_fuzz_targets
    PUBLIC orrery::core
    PRIVATE orrery::animation orrery::replay orrery::rollback orrery::spatial orrery::streaming xxhash::xxhash)
orrery_enable_warnings(orrery_fuzz_targets)
orrery_precompile(orrery_fuzz_targets source)
orrery_batch(orrery_fuzz_targets 16)

orrery_tests(fuzz orrery_fuzz_targets)

# Every build compiles the entry points, but only Clang has the libFuzzer to link them with.
add_library(orrery_fuzz_entry OBJECT libfuzzer.cpp)
target_link_libraries(orrery_fuzz_entry PUBLIC orrery_fuzz_targets)
orrery_enable_warnings(orrery_fuzz_entry)
if(ORRERY_BUILD_FUZZER)
    orrery_program(orrery-fuzz LINK orrery_fuzz_entry)
    target_link_options(orrery-fuzz PRIVATE -fsanitize=fuzzer)
endif()
