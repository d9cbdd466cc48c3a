# Edits a small game, and sees after each edit which steps of its build run.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

# The flags come after the call, by every route there is.
write_project([=[
add_library(rules INTERFACE)
target_include_directories(rules INTERFACE "game rules")
target_compile_definitions(rules INTERFACE FROM_LIBRARY="a b")
target_compile_features(rules INTERFACE cxx_std_23)

add_library(game OBJECT main.cpp unrelated.cpp)
orrery_reflect(game HEADERS health.h)
target_link_libraries(game PRIVATE engine_headers rules)
target_compile_definitions(game PRIVATE LOWEST=0)
target_compile_options(game PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-DFROM_OPTIONS> "SHELL:-D FROM_SHELL")
add_compile_definitions(FROM_FOLDER)
string(APPEND CMAKE_CXX_FLAGS " -DFROM_VARIABLE")
set(CMAKE_CXX_FLAGS_DEBUG -DFROM_CONFIG)
]=])
file(WRITE "${source}/game rules/bounds.h" "constexpr int highest = 100;\n")
file(WRITE ${source}/health.h [=[
#include <bounds.h>
#include <orrery/reflect/annotate.h>
static_assert(sizeof(FROM_LIBRARY) == 4 && __cplusplus > 202002);
static_assert(FROM_OPTIONS && FROM_SHELL && FROM_FOLDER && FROM_VARIABLE && FROM_CONFIG);
struct ORRERY_REFLECT() Health {
    ORRERY_FIELD(1, min = LOWEST, max = highest) float points;
};
]=])
file(WRITE ${source}/main.cpp "#include \"game.reflect.h\"\nauto* const reflect = reflect_game;\n")
file(WRITE ${source}/unrelated.h "int first();\n")
file(WRITE ${source}/unrelated.cpp "#include \"unrelated.h\"\n")
set(generated ${build}/game.reflect/game.reflect.cpp)

# Builds, and expects just the steps named: `tool` and the sources that are compiled.
function(expect_steps situation)
    expect(SUCCESS ${CMAKE_COMMAND} --build ${build} --target game)
    string(REGEX MATCHALL "Reflecting the headers|Building CXX object [^\n]*" steps "${output}")
    list(TRANSFORM steps REPLACE "^Reflecting.*" tool)
    list(TRANSFORM steps REPLACE "^.*/(.*)\\.o\"?$" "\\1")
    list(SORT steps)
    set(expected ${ARGN})
    list(SORT expected)
    if(NOT "${steps}" STREQUAL "${expected}")
        message(FATAL_ERROR "After ${situation}, expected \"${expected}\" and got \"${steps}\":\n${output}")
    endif()
endfunction()

function(expect_code text)
    file(READ ${generated} output)
    expect_output("${text}")
endfunction()

# Through a script, the tool can be made newer without touching the real one.
file(WRITE ${SCRATCH}/tool "#!/bin/sh\nexec '${TOOL}' \"$@\"\n")
file(CHMOD ${SCRATCH}/tool PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
configure(SUCCESS -DORRERY_HEADER_TOOL_PROGRAM=${SCRATCH}/tool -DCMAKE_BUILD_TYPE=Debug)
expect_steps("a fresh start" tool game.reflect.cpp main.cpp unrelated.cpp)
expect_code("min = 0.0, .max = 100.0")
expect_steps("no change")

configure(SUCCESS)
expect_steps("configuring again")

edit(unrelated.h first second)
expect_steps("an edit of an unrelated header" unrelated.cpp)

file(TOUCH ${SCRATCH}/tool)
expect_steps("a new tool that writes the same code" tool)
expect_steps("no change since the new tool")

edit("game rules/bounds.h" 100 250)
expect_steps("an edit of an included header" tool game.reflect.cpp)
expect_code("max = 250.0")

edit(health.h "points;" "points;\n    float armour;")
foreach(attempt first second)
    expect(FAILURE ${CMAKE_COMMAND} --build ${build} --target game)
    expect_output("my game/health.h:7: error: armour has no annotation")
endforeach()
edit(health.h "float armour" "ORRERY_FIELD(2) float armour")
expect_steps("an edit of the header" tool game.reflect.cpp)
expect_code("field.2, \"armour\"")

edit(CMakeLists.txt LOWEST=0 LOWEST=5)
expect_steps("a new definition" tool game.reflect.cpp main.cpp unrelated.cpp)
expect_code("min = 5.0")
expect_steps("no change at the end")
