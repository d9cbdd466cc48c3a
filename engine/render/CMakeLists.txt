orrery_module(render USES core rhi assets snapshot TESTS orrery::scene orrery_gpu_testing orrery_allocation_counter)

orrery_shaders(orrery_render shaders/interpolate.comp shaders/mesh.vert shaders/mesh.frag shaders/cutout.frag
    shaders/line.vert shaders/line.frag shaders/finish.vert shaders/finish.frag)
orrery_shaders(orrery_render shaders/mesh.vert DEFINES SHADOW SUFFIX _shadow)
orrery_shaders(orrery_render shaders/mesh.vert DEFINES CUTOUT SUFFIX _cutout)
