orrery_module(scene USES core assets schedule snapshot world)
