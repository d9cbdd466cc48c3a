# The modules by row, lowest first. A module may use only modules in lower rows.
set(ORRERY_ROWS
    "core"
    "platform reflect window"
    "events rhi"
    "world assets"
    "schedule snapshot serialize"
    "scene render"
    "gameplay input rollback spatial"
    "animation editing physics replay script streaming"
    "app"
    "editor")

# What the second thread reads must never reach the world.
set(ORRERY_FORBIDDEN_snapshot world)
set(ORRERY_FORBIDDEN_render world)

set(ORRERY_MODULES "")
set(row 0)
foreach(modules IN LISTS ORRERY_ROWS)
    separate_arguments(modules)
    foreach(module IN LISTS modules)
        set(ORRERY_ROW_${module} ${row})
        list(APPEND ORRERY_MODULES ${module})
    endforeach()
    math(EXPR row "${row} + 1")
endforeach()

# Fails the run, naming `place`, unless `user` may depend on `used`.
function(orrery_check_layer place user used)
    if(NOT DEFINED ORRERY_ROW_${user} OR NOT DEFINED ORRERY_ROW_${used})
        message(SEND_ERROR "${place}: ${user} and ${used} both need a row in cmake/layers.cmake")
    elseif(NOT ORRERY_ROW_${used} LESS ORRERY_ROW_${user} OR used IN_LIST ORRERY_FORBIDDEN_${user})
        message(SEND_ERROR "${place}: ${user} may not use ${used}")
    endif()
endfunction()
