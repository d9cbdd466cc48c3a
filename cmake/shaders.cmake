# orrery_shaders(<target> [FILES] <file>... [DEFINES <name>...] [SUFFIX <text>])
#
# Compiles GLSL (.vert, .frag, .comp) to SPIR-V and embeds it. For shaders/mesh.vert, the target's sources can
# #include <shaders/mesh.vert.h> and use <target>_shaders::mesh_vert, a std::span<const std::uint32_t>. The namespace
# keeps two targets' shaders of one name apart; a character that C++ does not allow in it becomes "_".
# A second call with DEFINES SKINNED SUFFIX _skinned gives <shaders/mesh.vert_skinned.h> and mesh_vert_skinned.
# Without ORRERY_WITH_VULKAN the spans are empty. The target orrery_shader_headers, which is not API, builds every
# such header.
function(orrery_shaders target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "SUFFIX" "FILES;DEFINES")
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_shaders)
    string(MAKE_C_IDENTIFIER ${target}_shaders namespace)
    list(TRANSFORM arg_DEFINES PREPEND -D)
    set(outputs "")
    foreach(source IN LISTS arg_UNPARSED_ARGUMENTS arg_FILES)
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(GET source FILENAME name)
        string(APPEND name "${arg_SUFFIX}")
        string(MAKE_C_IDENTIFIER ${name} symbol)
        set(words ${folder}/shaders/${name}.inc)
        if(ORRERY_WITH_VULKAN)
            add_custom_command(OUTPUT ${words}
                COMMAND ${ORRERY_GLSLC} --target-env=vulkan1.2 -O -Werror -mfmt=num ${arg_DEFINES}
                    -MD -MF ${words}.d -o ${words} ${source}
                DEPENDS ${source}
                DEPFILE ${words}.d
                COMMENT "Compiling shader ${name}"
                VERBATIM)
            list(APPEND outputs ${words})
            string(CONCAT definition
                "inline constexpr std::uint32_t ${symbol}_words[] = {\n#include \"${name}.inc\"\n};\n"
                "inline constexpr std::span<const std::uint32_t> ${symbol}{${symbol}_words};")
        else()
            set(definition "inline constexpr std::span<const std::uint32_t> ${symbol};")
        endif()
        file(CONFIGURE OUTPUT ${folder}/shaders/${name}.h @ONLY CONTENT [[
#pragma once

#include <cstdint>
#include <span>

namespace @namespace@ {
@definition@
}
]])
    endforeach()
    target_include_directories(${target} SYSTEM PRIVATE ${folder})

    string(MD5 call "${outputs};${arg_SUFFIX};${ARGN}")
    string(SUBSTRING ${call} 0 6 call)
    add_custom_target(${target}_shaders_${call} DEPENDS ${outputs})
    add_dependencies(${target} ${target}_shaders_${call})
    if(NOT TARGET orrery_shader_headers)
        add_custom_target(orrery_shader_headers)
    endif()
    add_dependencies(orrery_shader_headers ${target}_shaders_${call})
endfunction()
