# How the project's libraries, programs and tests are declared.

function(orrery_enable_warnings target)
    target_compile_options(${target} PRIVATE
        -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
        -Wold-style-cast -Woverloaded-virtual -Wimplicit-fallthrough -Wno-missing-field-initializers)
    set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${ORRERY_WARNINGS_AS_ERRORS})
endfunction()

# Compiles `target` in batches of `size` files, if ORRERY_UNITY is on. A file with flags of its own stays alone.
function(orrery_batch target size)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${ORRERY_UNITY} UNITY_BUILD_BATCH_SIZE ${size})
    # GCC takes each file of a batch for a header.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# orrery_program(<name> <source>... [LINK <library>...])
function(orrery_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK")
    add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
    target_link_libraries(${name} PRIVATE ${arg_LINK})
    orrery_enable_warnings(${name})
endfunction()

# orrery_tests(<name> [<library>...]) builds tests/*.cpp as <name>_tests. ctest lists them as <name>.Suite.Test.
function(orrery_tests name)
    file(GLOB sources CONFIGURE_DEPENDS tests/*.cpp)
    if(NOT ORRERY_BUILD_TESTS OR NOT sources)
        return()
    endif()
    orrery_program(${name}_tests ${sources} LINK orrery_testing ${ARGN})
    target_include_directories(${name}_tests PRIVATE src)
    orrery_precompile(${name}_tests tests)
    orrery_batch(${name}_tests 8)
    # Tests gain nothing from -O3, and take half as long again to compile with it.
    target_compile_options(${name}_tests PRIVATE $<$<CONFIG:Release>:-O1>)
    # gtest's macros end in an else of their own.
    target_compile_options(${name}_tests PRIVATE -Wno-dangling-else)
    set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endfunction()

# orrery_module(<name> [UNITY] [USES <module>...] [PUBLIC <library>...] [PRIVATE <library>...] [TESTS <library>...])
# builds the current folder's src/ as orrery::<name>, and its tests/. UNITY always compiles it in batches.
function(orrery_module name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "UNITY" "" "USES;PUBLIC;PRIVATE;TESTS")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
    add_library(orrery_${name} STATIC ${sources})
    add_library(orrery::${name} ALIAS orrery_${name})
    target_include_directories(orrery_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
    target_link_libraries(orrery_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    foreach(used IN LISTS arg_USES)
        orrery_check_layer(${CMAKE_CURRENT_LIST_FILE} ${name} ${used})
        target_link_libraries(orrery_${name} PUBLIC orrery::${used})
    endforeach()
    orrery_enable_warnings(orrery_${name})
    orrery_precompile(orrery_${name} source)
    orrery_batch(orrery_${name} 16)
    if(arg_UNITY)
        set_target_properties(orrery_${name} PROPERTIES UNITY_BUILD ON)
    endif()
    orrery_tests(${name} orrery::${name} ${arg_TESTS})
endfunction()
