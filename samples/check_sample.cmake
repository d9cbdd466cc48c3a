# Runs PROGRAM in strict mode, and expects one hash whatever the workers and frame rate, also across a save to SAVE,
# in a replay and under the rollback check; and if it is SEEDED, another for another seed.
cmake_minimum_required(VERSION 3.25)

function(hash_of result)
    execute_process(COMMAND ${PROGRAM} --headless --ticks 160 --strict --json ${ARGN}
        OUTPUT_VARIABLE report COMMAND_ERROR_IS_FATAL ANY)
    string(JSON hash GET "${report}" state_hash)
    set(${result} ${hash} PARENT_SCOPE)
endfunction()

hash_of(serial --workers 1 --fps 15 --record ${SAVE}.rec)
hash_of(replayed --replay ${SAVE}.rec)
hash_of(rolled_back --check-rollback 2)
hash_of(parallel --workers 3 --fps 240)
hash_of(reseeded --seed 7)
hash_of(saved --ticks 120 --save ${SAVE})
hash_of(resumed --ticks 40 --load ${SAVE})
if(NOT replayed STREQUAL serial OR NOT rolled_back STREQUAL serial)
    message(FATAL_ERROR "a plain run gave ${serial}, its replay ${replayed}, and one under rollback ${rolled_back}")
endif()
if(NOT resumed STREQUAL serial)
    message(FATAL_ERROR "an unbroken run gave ${serial}, and one that was saved and loaded gave ${resumed}")
endif()
if(NOT serial STREQUAL parallel OR (SEEDED AND serial STREQUAL reseeded))
    message(FATAL_ERROR "one worker gave ${serial}, three gave ${parallel}, and another seed gave ${reseeded}")
endif()
