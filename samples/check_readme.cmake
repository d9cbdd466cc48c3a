# Keeps the README's example the same as the one that is compiled and run.
cmake_minimum_required(VERSION 3.25)

file(READ ${CMAKE_CURRENT_LIST_DIR}/../README.md readme)
foreach(name components.h main.cpp)
    file(READ ${CMAKE_CURRENT_LIST_DIR}/hello/${name} example)
    string(FIND "${readme}" "${example}" position)
    if(position EQUAL -1)
        message(FATAL_ERROR "README.md no longer holds samples/hello/${name}; copy it there")
    endif()
endforeach()
