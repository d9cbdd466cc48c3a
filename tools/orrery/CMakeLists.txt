# `orrery new`, with the files that it writes.
add_library(orrery_new_project STATIC new/new_project.cpp)
target_include_directories(orrery_new_project PRIVATE src)
target_link_libraries(orrery_new_project PRIVATE orrery::orrery)
target_compile_definitions(orrery_new_project PRIVATE ORRERY_SERIES="${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}")
orrery_enable_warnings(orrery_new_project)
orrery_precompile(orrery_new_project source)
foreach(file CMakeLists.txt components.h main.cpp README.md)
    orrery_embed_text(orrery_new_project new/${file}.in)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
orrery_program(orrery ${sources} LINK orrery::orrery orrery_new_project nlohmann_json::nlohmann_json)
target_link_libraries(orrery PRIVATE $<TARGET_NAME_IF_EXISTS:orrery::editor>)
orrery_precompile(orrery source)
orrery_batch(orrery 16)
target_compile_definitions(orrery PRIVATE ORRERY_VERSION="${PROJECT_VERSION}")
if(ORRERY_INSTALL AND TARGET orrery-headertool)
    # A new project uses this build folder as its package.
    add_dependencies(orrery orrery-headertool)
endif()

orrery_tests(tool nlohmann_json::nlohmann_json)
if(TARGET tool_tests)
    add_dependencies(tool_tests orrery)
    target_compile_definitions(tool_tests PRIVATE ORRERY_TOOL="$<TARGET_FILE:orrery>"
        ORRERY_SANITIZE="${ORRERY_SANITIZE}" ORRERY_WITH_ASSIMP=$<BOOL:${ORRERY_WITH_ASSIMP}>
        ORRERY_WITH_EDITOR=$<BOOL:${ORRERY_WITH_EDITOR}>)
endif()
