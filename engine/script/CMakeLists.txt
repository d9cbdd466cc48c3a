if(NOT ORRERY_WITH_LUA)
    return()
endif()

orrery_module(script USES core platform reflect events world schedule
    PRIVATE ${LUA_LIBRARIES}
    TESTS orrery::rollback orrery::scene)
target_include_directories(orrery_script SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
orrery_embed_text(orrery_script src/prelude.lua)
orrery_embed_text(orrery_script src/api.d.lua)
