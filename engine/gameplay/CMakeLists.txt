orrery_module(gameplay USES core events schedule world)
