# Runs the program as a user would, and expects one hash from every way of getting to tick 900.
cmake_minimum_required(VERSION 3.25)

file(REMOVE_RECURSE ${SCRATCH})
file(MAKE_DIRECTORY ${SCRATCH})

function(hash_of result)
    execute_process(COMMAND ${PROGRAM} --headless --strict --json ${ARGN} WORKING_DIRECTORY ${SCRATCH}
        OUTPUT_VARIABLE report ERROR_VARIABLE warnings)
    if(warnings)
        message(FATAL_ERROR "${ARGN}: ${warnings}")
    endif()
    string(JSON hash GET "${report}" state_hash)
    set(${result} ${hash} PARENT_SCOPE)
endfunction()

function(expect_same)
    hash_of(hash ${ARGN})
    if(NOT hash STREQUAL first)
        message(FATAL_ERROR "one worker gave ${first}, and ${ARGN} gave ${hash}")
    endif()
endfunction()

hash_of(first --ticks 900 --workers 1 --fps 15 --seed 5 --record game.rec)
expect_same(--ticks 900 --workers 8 --fps 240 --seed 5)
expect_same(--replay game.rec --workers 3)
expect_same(--ticks 900 --workers 2 --seed 5 --check-rollback 5)
hash_of(saved --ticks 430 --seed 5 --save game.scene.bin)
expect_same(--ticks 470 --load game.scene.bin)
hash_of(reseeded --ticks 430 --seed 6)
if(reseeded STREQUAL saved)
    message(FATAL_ERROR "another seed gave the same hash")
endif()

# A build without Lua refuses every script, in the same way.
file(WRITE ${SCRATCH}/endless.lua "while true do end")
execute_process(COMMAND ${PROGRAM} --headless --ticks 1 --script endless.lua WORKING_DIRECTORY ${SCRATCH}
    RESULT_VARIABLE status ERROR_VARIABLE error)
if(NOT status EQUAL 1 OR NOT error MATCHES "endless.lua:(1: it ran past its limit| this program was built without Lua)")
    message(FATAL_ERROR "an endless script gave the status ${status}, and: ${error}")
endif()
