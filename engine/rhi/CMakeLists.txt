orrery_module(rhi USES core PUBLIC Threads::Threads TESTS orrery_gpu_testing orrery_allocation_counter)
target_compile_definitions(orrery_rhi PRIVATE ORRERY_WITH_VULKAN=$<BOOL:${ORRERY_WITH_VULKAN}>)

if(ORRERY_WITH_VULKAN)
    # The loader is opened at run time, so a program starts without one. The folder that had the headers is where to
    # look for a loader, lavapipe and the validation layer if the system has none.
    cmake_path(GET ORRERY_VULKAN_INCLUDE_DIR PARENT_PATH prefix)
    target_include_directories(orrery_rhi SYSTEM PRIVATE ${ORRERY_VULKAN_INCLUDE_DIR} ${ORRERY_VMA_INCLUDE_DIR})
    target_compile_definitions(orrery_rhi PRIVATE ORRERY_VULKAN_PREFIX="${prefix}")
    target_link_libraries(orrery_rhi PRIVATE ${CMAKE_DL_LIBS})
else()
    file(GLOB vulkan_sources src/vulkan/*.cpp)
    set_source_files_properties(${vulkan_sources} PROPERTIES HEADER_FILE_ONLY ON)
endif()

if(ORRERY_BUILD_TESTS)
    # <orrery/testing/gpu.h>, for any test that opens a Vulkan device.
    add_library(orrery_gpu_testing STATIC tests/support/gpu.cpp)
    target_include_directories(orrery_gpu_testing PUBLIC tests/support/include)
    target_link_libraries(orrery_gpu_testing PUBLIC orrery::rhi orrery_testing)
    target_compile_definitions(orrery_gpu_testing PRIVATE ORRERY_WITH_VULKAN=$<BOOL:${ORRERY_WITH_VULKAN}>)
    orrery_enable_warnings(orrery_gpu_testing)
endif()

if(TARGET rhi_tests)
    orrery_shaders(rhi_tests
        tests/shaders/cover.vert tests/shaders/placed.vert tests/shaders/paint.frag tests/shaders/scale.comp
        tests/shaders/full.comp)
    orrery_shaders(rhi_tests tests/shaders/paint.frag DEFINES TEXTURE SUFFIX _texture)
    orrery_shaders(rhi_tests tests/shaders/paint.frag DEFINES SHADOW SUFFIX _shadow)
    orrery_shaders(rhi_tests tests/shaders/scale.comp DEFINES WIDE SUFFIX _wide)
    orrery_shaders(rhi_tests tests/shaders/full.comp DEFINES LONG_PUSH SUFFIX _long_push)
    orrery_shaders(rhi_tests tests/shaders/full.comp DEFINES LONG_UNIFORM SUFFIX _long_uniform)
    add_library(rhi-namesake STATIC tests/support/namesake.cpp)
    target_link_libraries(rhi-namesake PRIVATE orrery::core)
    orrery_shaders(rhi-namesake tests/shaders/paint.frag DEFINES TEXTURE)
    target_link_libraries(rhi_tests PRIVATE rhi-namesake)
    if(ORRERY_WITH_VULKAN)
        target_include_directories(rhi_tests SYSTEM PRIVATE ${ORRERY_VULKAN_INCLUDE_DIR})
    endif()
    target_compile_definitions(rhi_tests PRIVATE ORRERY_WITH_VULKAN=$<BOOL:${ORRERY_WITH_VULKAN}>)
endif()
