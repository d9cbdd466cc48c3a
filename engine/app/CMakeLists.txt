orrery_module(app
    USES core platform assets world schedule serialize snapshot scene animation
    PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json
    TESTS orrery_allocation_counter nlohmann_json::nlohmann_json)

# What a game links.
add_library(orrery::orrery ALIAS orrery_app)
