orrery_module(editing USES core platform reflect assets world schedule serialize scene rollback)
