# Changes a header behind the build's back, and expects the compiler to refuse the old code for each change.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

write_project([=[
add_library(game OBJECT)
target_link_libraries(game PRIVATE engine_headers)
orrery_reflect(game HEADERS types.h)
]=])
file(WRITE ${source}/types.h [=[
#include <orrery/reflect/annotate.h>
struct ORRERY_REFLECT(version = 2) Versioned {};
struct ORRERY_REFLECT() Renumbered { ORRERY_FIELD(10) int value; };
struct ORRERY_REFLECT() Ranged { ORRERY_FIELD(1, max = 5) int value; };
struct ORRERY_REFLECT() Skipped { ORRERY_FIELD(30) int value; };
struct ORRERY_REFLECT() Padded { ORRERY_FIELD(1) int value; ORRERY_FIELD(2) bool flag; /* Padded */ };
struct ORRERY_REFLECT() Built { Built() {} ORRERY_FIELD(1) int value; /* Built */ };
struct Base { ORRERY_FIELD(1) int value; /* Base */ };
struct ORRERY_REFLECT() Derived : Base {};
struct ORRERY_REFLECT() Shrunk { ORRERY_FIELD(1) int kept; ORRERY_FIELD(2) int removed; };
struct ORRERY_REFLECT() Retyped { ORRERY_FIELD(1) int retyped; };
struct ORRERY_REFLECT() Swapped { ORRERY_FIELD(1) int left; ORRERY_FIELD(2) int right; };
enum class ORRERY_REFLECT() Mood { Calm, /* Mood */ };
]=])
configure(SUCCESS -DORRERY_HEADER_TOOL_PROGRAM=${TOOL} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
expect(SUCCESS ${CMAKE_COMMAND} --build ${build} --target game)

edit(types.h "version = 2" "version = 3")
edit(types.h "FIELD(10)" "FIELD(11)")
edit(types.h "max = 5" "max = 6")
edit(types.h "ORRERY_FIELD(30)" "ORRERY_SKIP")
edit(types.h "/* Padded */" "bool added;")
edit(types.h "/* Built */" "int added;")
edit(types.h "/* Base */" "int added;")
edit(types.h "ORRERY_FIELD(2) int removed;" "")
edit(types.h "int retyped" "float retyped")
edit(types.h "left; ORRERY_FIELD(2) int right" "right; ORRERY_FIELD(2) int left")
edit(types.h "/* Mood */" "Angry")

file(READ ${build}/compile_commands.json commands)
string(REGEX MATCH "{[^{}]*game\\.reflect\\.cpp[^{}]*}" entry "${commands}")
string(JSON command GET "${entry}" command)
separate_arguments(command UNIX_COMMAND "${command}")
expect(FAILURE ${CMAKE_COMMAND} -E chdir ${build} ${command} -fsyntax-only)

expect_output("the header tool has not read this annotation")
foreach(line 2 3 4 5)
    expect_output("types.h:${line}:[0-9]+: +(required from here|note: in instantiation)")
endforeach()
foreach(type Padded Built Base)
    expect_output("error: [^\n]*stale generated code: the members of ${type} have changed")
endforeach()
expect_output("error: [^\n]*removed")
expect_output("error: [^\n]*stale generated code: Retyped::retyped has another type")
expect_output("error: [^\n]*stale generated code: Swapped::right has moved")
expect_output("error: [^\n]*Angry[^\n]* not handled in switch")
