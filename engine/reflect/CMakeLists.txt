orrery_module(reflect USES core)
