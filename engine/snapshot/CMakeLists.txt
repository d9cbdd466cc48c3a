orrery_module(snapshot USES core assets PUBLIC Threads::Threads)
