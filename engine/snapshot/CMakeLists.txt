orrery_module(snapshot USES core PUBLIC Threads::Threads)
