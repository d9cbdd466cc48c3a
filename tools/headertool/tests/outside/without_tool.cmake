# Configures Orrery with the header tool off, and with it on but unused.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

write_project([=[
if(TARGET orrery-headertool)
    get_target_property(excluded orrery-headertool EXCLUDE_FROM_ALL)
    message(STATUS "Built only on demand: ${excluded}")
endif()
if(REFLECT)
    add_library(game OBJECT)
    orrery_reflect(game HEADERS types.h)
endif()
]=])
configure(SUCCESS -DORRERY_BUILD_HEADER_TOOL=OFF -DCMAKE_DISABLE_FIND_PACKAGE_inja=ON -DORRERY_BUILD_PROGRAMS=ON)
file(STRINGS ${build}/CMakeCache.txt searched REGEX "^clang_LIBRARY")
if(searched)
    message(FATAL_ERROR "libclang was looked for: ${searched}")
endif()

configure(FAILURE -DREFLECT=ON)
expect_output("orrery_reflect.game. needs the header tool")

configure(FAILURE -DORRERY_BUILD_HEADER_TOOL=ON -DORRERY_BUILD_PROGRAMS=OFF)
expect_output("The header tool needs inja")

configure(SUCCESS -DCMAKE_DISABLE_FIND_PACKAGE_inja=OFF)
expect_output("Built only on demand: ON")
