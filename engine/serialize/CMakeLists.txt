orrery_module(serialize
    USES core platform reflect world assets
    PRIVATE nlohmann_json::nlohmann_json xxhash::xxhash zstd::libzstd
    TESTS xxhash::xxhash)
