if(NOT ORRERY_WITH_LUA)
    return()
endif()

orrery_module(script USES core platform reflect events assets world schedule scene
    PRIVATE orrery_lua::lua
    TESTS orrery::rollback)
target_include_directories(orrery_script SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
foreach(part IN ITEMS library vectors engine state)
    orrery_embed_text(orrery_script src/prelude/${part}.lua)
endforeach()
orrery_embed_text(orrery_script src/api.d.lua)
