# Compiles every C++ block of the manual, and parses every Lua block, so that a stale page fails the build.
file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/docs/*.md)
list(APPEND pages README.md)
if(NOT ORRERY_WITH_JOLT)
    list(REMOVE_ITEM pages docs/physics.md docs/tutorial.md)
endif()
if(NOT ORRERY_WITH_EDITOR)
    list(REMOVE_ITEM pages docs/editor.md)
endif()
list(TRANSFORM pages PREPEND ${PROJECT_SOURCE_DIR}/)

set(lua "")
if(ORRERY_WITH_LUA)
    find_program(ORRERY_LUA_PROGRAM NAMES lua5.5 lua NAMES_PER_DIR)
    if(ORRERY_LUA_PROGRAM)
        set(lua ${ORRERY_LUA_PROGRAM})
    else()
        message(WARNING "The manual's Lua is not checked, because the program lua was not found")
    endif()
endif()

set(CMAKE_ADD_CUSTOM_COMMAND_DEPENDS_EXPLICIT_ONLY ON) # Not after the engine's libraries.
# One unit for all pages, since parsing the engine's headers costs more than a page does.
add_custom_command(OUTPUT manual.cpp
    COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" -DLUA=${lua} -DBASE=${CMAKE_BINARY_DIR} -DOUTPUT=manual.cpp
        -P ${CMAKE_CURRENT_SOURCE_DIR}/extract.cmake
    DEPENDS extract.cmake ${pages}
    COMMENT "Extracting the manual's code"
    VERBATIM)
add_library(orrery_manual OBJECT ${CMAKE_CURRENT_BINARY_DIR}/manual.cpp)
target_include_directories(orrery_manual PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(orrery_manual PRIVATE orrery::orrery orrery::editing $<TARGET_NAME_IF_EXISTS:orrery::editor>)
orrery_precompile(orrery_manual source)
orrery_enable_warnings(orrery_manual)
# A fragment names what it does not use, hides names of the context, and stops short of a return. Dropping a Result
# still warns.
target_compile_options(orrery_manual PRIVATE -Wno-shadow -Wno-return-type
    -Wno-unused-function -Wno-unused-parameter -Wno-unused-variable -Wno-unused-but-set-variable)
