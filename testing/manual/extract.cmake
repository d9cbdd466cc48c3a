# Writes the C++ blocks of the Markdown files PAGES to OUTPUT, and has the program LUA, if any, parse their Lua blocks.
# Errors name the page, from the folder BASE, and the line.
#
# A block sees context.h, and what the blocks above it on its page define. Its lines are sorted three ways:
#
#   #include <...>                         Before the page. One in quotes is the game's own, and context.h stands in.
#   A type, constant, using or function    Into a namespace. It starts in the first column, and may span blocks.
#   The rest                               Into a function that returns Result<>.
#
# `{ ... }` stands for an empty body. A comment above a block gives that function another signature:
#
#   <!-- given (AsyncWorld world, Entity gate) -> Task<> -->
cmake_minimum_required(VERSION 3.25)

set(unchecked_languages "" cmake json jsonc sh)
set(definition_start "^(class|constexpr|enum|struct|template|using) |^[A-Za-z][A-Za-z_:<>]* [a-z_]+\\(.*[{,]$")
set(definition_end "^([^ ].*)?[;}]( +//.*)?$")

function(check_lua name first_line code)
    string(REPEAT "\n" ${first_line} padding)
    execute_process(COMMAND ${LUA} -e "io.write(select(2, load([==[\n${padding}${code}]==], '=${name}')) or '')"
        OUTPUT_VARIABLE error COMMAND_ERROR_IS_FATAL ANY)
    if(error)
        message(FATAL_ERROR "${error}")
    endif()
endfunction()

# These two work on the variables of extract_page.
macro(sort_line)
    string(REPLACE "{ ... }" "{}" line "${line}")
    set(placed "#line ${number} \"${name}\"\n${line}\n")
    if(line MATCHES "^#include <")
        string(APPEND includes "${placed}")
    elseif(defining OR line MATCHES "${definition_start}")
        string(APPEND definitions "${placed}")
        set(defining ON)
        if(line MATCHES "${definition_end}")
            set(defining OFF)
        endif()
    elseif(NOT line MATCHES "^#(include \"|pragma once)")
        string(APPEND statements "${placed}")
    endif()
endmacro()

# Each block's namespace lies within that of the one before, so that it may define a name again.
macro(end_block)
    if(NOT signature MATCHES "->")
        string(APPEND signature " -> Result<>")
    endif()
    string(APPEND code "namespace ${page_id}_${number} {\n${definitions}"
        "#line ${first_line} \"${name}\"\nauto example${signature} {\n${statements}}\n")
    string(APPEND braces "}")
    set(definitions "")
    set(statements "")
    set(signature "()")
endmacro()

function(extract_page page result)
    file(RELATIVE_PATH name ${BASE} ${page})
    string(MAKE_C_IDENTIFIER page_${name} page_id)
    file(READ ${page} rest)
    string(APPEND rest "\n")
    set(number 0)
    set(signature "()")
    # Not as a list of lines, which semicolons and brackets would break.
    while(rest MATCHES "^([^\n]*)\n(.*)")
        set(line "${CMAKE_MATCH_1}")
        set(rest "${CMAKE_MATCH_2}")
        math(EXPR number "${number} + 1")
        if(NOT in_block)
            if(line MATCHES "^<!-- given (.*) -->$")
                set(signature "${CMAKE_MATCH_1}")
            elseif(line MATCHES "^[ >]*(```|~~~)(.*)")
                set(in_block ON)
                set(language "${CMAKE_MATCH_2}")
                set(first_line ${number})
                set(script "")
                if(NOT language MATCHES "^(cpp|lua)$" AND NOT language IN_LIST unchecked_languages)
                    message(FATAL_ERROR "${name}:${number}: the language \"${language}\" is unknown; C++ is cpp")
                endif()
            endif()
        elseif(line MATCHES "^[ >]*(```|~~~)$")
            set(in_block OFF)
            if(language STREQUAL "cpp" AND NOT defining)
                end_block()
            elseif(language STREQUAL "lua" AND LUA)
                check_lua(${name} ${first_line} "${script}")
            endif()
        elseif(language STREQUAL "cpp")
            sort_line()
        else()
            string(APPEND script "${line}\n")
        endif()
    endwhile()
    if(in_block OR defining)
        message(FATAL_ERROR "${name}:${first_line}: this block, or a definition in or above it, does not end")
    endif()
    # Nothing calls into an unnamed namespace, so the compiler checks it and generates no code.
    set(${result} "${includes}namespace {\n${code}${braces}}\n" PARENT_SCOPE)
endfunction()

set(unit "#include \"context.h\"\n")
foreach(page IN LISTS PAGES)
    extract_page(${page} extracted)
    string(APPEND unit "${extracted}")
endforeach()
file(WRITE ${OUTPUT} "${unit}")
