# Shows that cmake/check_layers.cmake can fail, on small made-up trees under SCRATCH.
cmake_minimum_required(VERSION 3.25)

function(expect module header refusal)
    file(REMOVE_RECURSE ${SCRATCH})
    file(WRITE ${SCRATCH}/${module}/src/code.cpp "#include <${header}>\n")
    execute_process(COMMAND ${CMAKE_COMMAND} -DENGINE=${SCRATCH} -P ${CMAKE_CURRENT_LIST_DIR}/../cmake/check_layers.cmake
        RESULT_VARIABLE failed ERROR_VARIABLE message)
    if((refusal AND NOT (failed AND message MATCHES "${refusal}")) OR (NOT refusal AND failed))
        message(FATAL_ERROR "${module} including ${header} gave status ${failed}: ${message}")
    endif()
endfunction()

expect(world orrery/core/entity.h "")
expect(core orrery/world/world.h "core may not use world")
expect(world orrery/assets/assets.h "world may not use assets")
expect(snapshot orrery/world/world.h "snapshot may not use world")
expect(scene orrery/orrery.h "scene may not use app")
expect(world ../../scene/src/private.h "may not climb")
