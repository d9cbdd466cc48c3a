# What the tests of an outside project share. They get TOOL, COMPILER, GENERATOR, PREFIXES and a SCRATCH folder.

set(source "${SCRATCH}/my game")
set(build "${SCRATCH}/my build")
cmake_path(SET orrery NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../../..)
file(REMOVE_RECURSE ${SCRATCH})

# Starts a project that adds Orrery. `body` is the rest of its CMakeLists.txt. It can link `engine_headers`, which
# has what it takes to compile against the engine and, unlike the libraries, takes no time to build.
function(write_project body)
    file(WRITE ${source}/CMakeLists.txt "
cmake_minimum_required(VERSION 3.25)
project(outside CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_subdirectory([[${orrery}]] orrery)
add_library(engine_headers INTERFACE)
foreach(property INTERFACE_INCLUDE_DIRECTORIES INTERFACE_COMPILE_OPTIONS INTERFACE_COMPILE_FEATURES)
    set_property(TARGET engine_headers PROPERTY \${property} $<TARGET_PROPERTY:orrery::world,\${property}>)
endforeach()
${body}")
endfunction()

# Runs a command that should give SUCCESS or FAILURE, and leaves all that it printed in `output`.
function(expect outcome)
    execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
    if((outcome STREQUAL "SUCCESS" AND NOT status EQUAL 0) OR (outcome STREQUAL "FAILURE" AND status EQUAL 0))
        message(FATAL_ERROR "Expected ${outcome} of ${ARGN}:\n${output}")
    endif()
    set(output "${output}" PARENT_SCOPE)
endfunction()

function(configure outcome)
    string(REPLACE ";" ":" PREFIXES "${PREFIXES}")
    expect(${outcome} ${CMAKE_COMMAND} -E env "CMAKE_PREFIX_PATH=$ENV{CMAKE_PREFIX_PATH}:${PREFIXES}"
        ${CMAKE_COMMAND} -S ${source} -B ${build} -G ${GENERATOR} -DCMAKE_CXX_COMPILER=${COMPILER} ${ARGN})
    set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect_output pattern)
    if(NOT output MATCHES "${pattern}")
        message(FATAL_ERROR "Expected \"${pattern}\" in:\n${output}")
    endif()
endfunction()

function(edit file old new)
    file(READ ${source}/${file} text)
    string(REPLACE "${old}" "${new}" edited "${text}")
    if(edited STREQUAL text)
        message(FATAL_ERROR "${file} does not hold ${old}")
    endif()
    file(WRITE ${source}/${file} "${edited}")
endfunction()
