orrery_module(schedule USES core platform world)
