file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(orrery_fuzz_targets STATIC ${sources})
target_link_libraries(orrery_fuzz_targets
    PUBLIC orrery::core
    PRIVATE orrery::animation orrery::replay orrery::rollback orrery::spatial orrery::streaming xxhash::xxhash)
orrery_enable_warnings(orrery_fuzz_targets)
orrery_precompile(orrery_fuzz_targets source)
set_target_properties(orrery_fuzz_targets PROPERTIES UNITY_BUILD ${ORRERY_UNITY} UNITY_BUILD_BATCH_SIZE 16)
target_compile_options(orrery_fuzz_targets PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

orrery_tests(fuzz orrery_fuzz_targets)

# Every build compiles the entry points, but only Clang has the libFuzzer to link them with.
add_library(orrery_fuzz_entry OBJECT libfuzzer.cpp)
target_link_libraries(orrery_fuzz_entry PUBLIC orrery_fuzz_targets)
orrery_enable_warnings(orrery_fuzz_entry)
if(ORRERY_BUILD_FUZZER)
    orrery_program(orrery-fuzz LINK orrery_fuzz_entry)
    target_link_options(orrery-fuzz PRIVATE -fsanitize=fuzzer)
endif()
