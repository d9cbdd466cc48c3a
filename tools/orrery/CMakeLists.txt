file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
orrery_program(orrery ${sources} LINK orrery::orrery nlohmann_json::nlohmann_json)
target_link_libraries(orrery PRIVATE $<TARGET_NAME_IF_EXISTS:orrery::editor>)
orrery_precompile(orrery source)
target_compile_definitions(orrery PRIVATE ORRERY_VERSION="${PROJECT_VERSION}")

orrery_tests(tool nlohmann_json::nlohmann_json)
if(TARGET tool_tests)
    add_dependencies(tool_tests orrery)
    target_compile_definitions(tool_tests PRIVATE ORRERY_TOOL="$<TARGET_FILE:orrery>"
        ORRERY_SANITIZE="${ORRERY_SANITIZE}" ORRERY_WITH_ASSIMP=$<BOOL:${ORRERY_WITH_ASSIMP}>
        ORRERY_WITH_EDITOR=$<BOOL:${ORRERY_WITH_EDITOR}>)
endif()
