# orrery_reflect(<target> HEADERS <header>...) adds `void reflect_<target>(orrery::Schemas&)` to a target, declared in
# "<target>.reflect.h". It registers the annotated types of the headers. See docs/header-tool.md.
#
# Games call it from their own folders, so it uses no variable of Orrery's but those in the cache.
function(orrery_reflect target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS")
    orrery_detail_check_reflect_call(${target} "${arg_HEADERS}" "${arg_UNPARSED_ARGUMENTS}")
    set_target_properties(${target} PROPERTIES ORRERY_REFLECTED ON)
    set(tool orrery-headertool)
    if(ORRERY_HEADER_TOOL_PROGRAM)
        set(tool ${ORRERY_HEADER_TOOL_PROGRAM})
    endif()

    # Generated code names each header from one of these folders, and so holds no absolute path.
    set(roots ${CMAKE_CURRENT_SOURCE_DIR})
    set(headers "")
    foreach(header IN LISTS arg_HEADERS)
        cmake_path(ABSOLUTE_PATH header NORMALIZE)
        list(APPEND headers ${header})
        cmake_path(IS_PREFIX CMAKE_BINARY_DIR ${header} is_generated)
        if(is_generated)
            set(roots ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_BINARY_DIR})
        endif()
    endforeach()
    list(TRANSFORM roots PREPEND "--root;" OUTPUT_VARIABLE root_arguments)
    list(TRANSFORM roots PREPEND -iquote OUTPUT_VARIABLE root_flags)

    # The declaration never changes, so editors and linters have it before any build, and its users never recompile.
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}.reflect)
    string(MAKE_C_IDENTIFIER reflect_${target} function)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/reflect.h.in ${folder}/include/${target}.reflect.h @ONLY)
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${folder}/include>)

    set(stem ${folder}/${target}.reflect)
    set(stems ${stem})
    if(CMAKE_CONFIGURATION_TYPES)
        list(TRANSFORM CMAKE_CONFIGURATION_TYPES PREPEND ${stem}. OUTPUT_VARIABLE stems)
        string(APPEND stem .$<CONFIG>)
    endif()

    # The code is a by-product, so that it can keep its time when it has not changed.
    add_custom_command(
        OUTPUT ${stem}.stamp
        BYPRODUCTS ${stem}.cpp
        COMMAND ${tool} --function ${function} --output ${stem}.cpp --flags ${folder}/flags-$<CONFIG>.txt
            --stamp ${stem}.stamp ${root_arguments} ${headers}
        DEPENDS ${tool} ${headers} ${folder}/flags-$<CONFIG>.txt
        DEPFILE ${stem}.stamp.d
        COMMENT "Reflecting the headers of ${target}"
        VERBATIM)
    target_sources(${target} PRIVATE ${stem}.stamp ${stem}.cpp)
    list(TRANSFORM stems APPEND .cpp)
    set_source_files_properties(${stems} PROPERTIES COMPILE_OPTIONS "${root_flags}" SKIP_UNITY_BUILD_INCLUSION ON)

    # Variables such as CMAKE_CXX_FLAGS count as they stand at the end of the folder.
    cmake_language(EVAL CODE "cmake_language(DEFER CALL orrery_detail_write_flags [[${target}]] [[${folder}]])")
endfunction()

function(orrery_detail_check_reflect_call target headers unknown)
    if(NOT ORRERY_HEADER_TOOL_PROGRAM AND NOT TARGET orrery-headertool)
        message(FATAL_ERROR "orrery_reflect(${target}) needs the header tool, and ORRERY_BUILD_HEADER_TOOL is off. "
            "Turn it on, set ORRERY_HEADER_TOOL_PROGRAM to a built orrery-headertool, or register schemas by hand.")
    elseif(NOT TARGET ${target} OR NOT headers OR unknown)
        message(FATAL_ERROR "Call it as orrery_reflect(<target> HEADERS <header>...), after the target is added.")
    endif()
    get_target_property(type ${target} TYPE)
    get_target_property(home ${target} SOURCE_DIR)
    get_target_property(reflected ${target} ORRERY_REFLECTED)
    if(NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
        message(FATAL_ERROR "orrery_reflect(${target}) needs a target that compiles sources, such as a STATIC library.")
    elseif(NOT home STREQUAL CMAKE_CURRENT_SOURCE_DIR)
        message(FATAL_ERROR "Call orrery_reflect(${target}) in the folder that adds the target: ${home}")
    elseif(reflected)
        message(FATAL_ERROR "orrery_reflect(${target}) is called twice; list all headers in one call.")
    endif()
endfunction()

# Writes flags-<config>.txt: what the compiler gets for a source of the target, one flag on each line. CMake rewrites
# the file only when it changes.
function(orrery_detail_write_flags target folder)
    orrery_detail_property_lines(definitions ${target} COMPILE_DEFINITIONS -D)
    orrery_detail_property_lines(includes ${target} INCLUDE_DIRECTORIES -I)
    orrery_detail_property_lines(options ${target} COMPILE_OPTIONS "")
    orrery_detail_property_lines(precompiled ${target} PRECOMPILE_HEADERS "-include\n")

    set(standard 20)
    foreach(later 23 26)
        set(by_feature "$<IN_LIST:cxx_std_${later},$<TARGET_PROPERTY:${target},COMPILE_FEATURES>>")
        set(by_property "$<STREQUAL:$<TARGET_PROPERTY:${target},CXX_STANDARD>,${later}>")
        set(standard "$<IF:$<OR:${by_feature},${by_property}>,${later},${standard}>")
    endforeach()
    set(extensions "$<TARGET_PROPERTY:${target},CXX_EXTENSIONS>")
    set(dialect "$<IF:$<OR:$<STREQUAL:${extensions},>,$<BOOL:${extensions}>>,gnu,c>")

    set(implied "")
    get_target_property(type ${target} TYPE)
    if(type MATCHES "SHARED|MODULE")
        get_target_property(symbol ${target} DEFINE_SYMBOL)
        if(NOT symbol)
            string(MAKE_C_IDENTIFIER ${target}_EXPORTS symbol)
        endif()
        string(APPEND implied "-D${symbol}\n")
    endif()
    if(CMAKE_INCLUDE_CURRENT_DIR)
        string(APPEND implied "-I${CMAKE_CURRENT_BINARY_DIR}\n-I${CMAKE_CURRENT_SOURCE_DIR}\n")
    endif()
    if(CMAKE_CXX_COMPILER_TARGET)
        string(APPEND implied "--target=${CMAKE_CXX_COMPILER_TARGET}\n")
    endif()
    orrery_detail_system_includes(system)

    foreach(config IN ITEMS "${CMAKE_BUILD_TYPE}" ${CMAKE_CONFIGURATION_TYPES})
        string(TOUPPER "${config}" upper)
        set_property(TARGET ${target} PROPERTY ORRERY_FLAGS_${config} "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${upper}}")
    endforeach()
    string(JOIN "\n" content "${implied}" "${definitions}" "${includes}"
        "SHELL:$<TARGET_PROPERTY:${target},ORRERY_FLAGS_$<CONFIG>>" "-std=${dialect}++${standard}"
        "SHELL:$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},COMPILE_FLAGS>>"
        "${options}" "${precompiled}" "${system}")
    file(GENERATE OUTPUT ${folder}/flags-$<CONFIG>.txt CONTENT "${content}" CONDITION $<COMPILE_LANGUAGE:CXX>
        TARGET ${target})
endfunction()

# A generator expression with a line for each element of a property, and of what the target's libraries add to it.
function(orrery_detail_property_lines result target property prefix)
    set(elements "$<TARGET_PROPERTY:${target},${property}>")
    set(any "$<NOT:$<STREQUAL:$<JOIN:${elements},>,>>")
    set(${result} "$<${any}:${prefix}$<JOIN:${elements},\n${prefix}>>" PARENT_SCOPE)
endfunction()

# The compiler's own search path, as flags. libclang has its own intrinsics and stddef.h, which it searches between
# -isystem and -idirafter. They take the place of the compiler's, which go last.
function(orrery_detail_system_includes result)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=include
        OUTPUT_VARIABLE builtin OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    file(REAL_PATH ${builtin} builtin)
    set(flag -isystem)
    set(lines "")
    set(last "")
    foreach(folder IN LISTS CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
        file(REAL_PATH ${folder} real)
        if(real STREQUAL builtin OR real STREQUAL "${builtin}-fixed")
            set(flag -idirafter)
            string(APPEND last "${flag}${folder}\n")
        else()
            string(APPEND lines "${flag}${folder}\n")
        endif()
    endforeach()
    set(${result} "${lines}${last}" PARENT_SCOPE)
endfunction()
