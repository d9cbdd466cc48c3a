orrery_module(animation USES core assets gameplay scene schedule snapshot world)
