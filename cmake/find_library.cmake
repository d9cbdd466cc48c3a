# Libraries that ship no CMake package. The build and the installed package both import them with these.

# Imports a library as <name>::<name>.
function(orrery_find_library name header)
    if(TARGET ${name}::${name})
        return()
    endif()
    find_library(${name}_LIBRARY ${name} REQUIRED)
    find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
    add_library(${name}::${name} UNKNOWN IMPORTED)
    set_target_properties(${name}::${name} PROPERTIES
        IMPORTED_LOCATION ${${name}_LIBRARY}
        INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

# Imports what find_package(Lua) has found as orrery_lua::lua, so that the package names no path.
function(orrery_import_lua)
    if(NOT TARGET orrery_lua::lua)
        add_library(orrery_lua::lua INTERFACE IMPORTED)
        target_link_libraries(orrery_lua::lua INTERFACE ${LUA_LIBRARIES})
    endif()
endfunction()
