orrery_module(render USES core rhi assets snapshot TESTS orrery_render_testing orrery_allocation_counter)

orrery_shaders(orrery_render shaders/interpolate.comp shaders/mesh.vert shaders/mesh.frag shaders/cutout.frag
    shaders/line.vert shaders/line.frag shaders/finish.vert shaders/finish.frag)
orrery_shaders(orrery_render shaders/mesh.vert DEFINES SHADOW SUFFIX _shadow)
orrery_shaders(orrery_render shaders/mesh.vert DEFINES CUTOUT SUFFIX _cutout)

if(ORRERY_BUILD_TESTS)
    # <orrery/testing/stage.h>, for any test that draws.
    add_library(orrery_render_testing INTERFACE)
    target_include_directories(orrery_render_testing INTERFACE tests/include)
    target_link_libraries(orrery_render_testing INTERFACE orrery::render orrery_gpu_testing)
endif()
