orrery_program(tutorial main.cpp LINK orrery::orrery)
orrery_precompile(tutorial source)
orrery_reflect(tutorial HEADERS components.h)
