orrery_module(animation USES core assets scene schedule world)
