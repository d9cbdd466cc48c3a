orrery_module(render USES core platform rhi assets snapshot TESTS orrery_allocation_counter)
