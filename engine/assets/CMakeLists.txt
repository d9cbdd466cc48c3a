orrery_module(assets
    USES core platform
    PRIVATE simdjson::simdjson nlohmann_json::nlohmann_json
    TESTS orrery_allocation_counter)
