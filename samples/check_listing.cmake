# Keeps the C++ in PAGE the same as SAMPLE, which is compiled and run: its blocks, in order, are the sample's two files.
cmake_minimum_required(VERSION 3.25)

file(READ ${CMAKE_CURRENT_LIST_DIR}/../${PAGE} rest)
set(listed "")
while(rest MATCHES "```cpp([^`]*)```(.*)")
    string(APPEND listed "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
endwhile()

file(READ ${CMAKE_CURRENT_LIST_DIR}/${SAMPLE}/components.h header)
file(READ ${CMAKE_CURRENT_LIST_DIR}/${SAMPLE}/main.cpp source)
string(REPLACE "\n" "" listed "${listed}")
string(REPLACE "\n" "" compiled "${header}${source}")
if(NOT listed STREQUAL compiled)
    message(FATAL_ERROR "${PAGE} no longer lists samples/${SAMPLE}; copy it there")
endif()
