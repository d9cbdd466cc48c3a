orrery_module(animation USES core assets scene schedule snapshot world)
