orrery_module(scene
    USES core platform reflect events assets schedule serialize snapshot world
    PRIVATE hwy::hwy
    TESTS orrery_allocation_counter)

# As in world.
target_compile_definitions(orrery_scene PRIVATE HWY_DISABLE_PCLMUL_AES HWY_COMPILE_ONLY_STATIC)

# A handle that is passed as a component must not compile.
if(TARGET scene_tests)
    set(handle_Handle "Handle<Model>()")
    set(handle_AssetHold "AssetHold<Model>()")
    set(handle_NewEntity "commands.spawn()")
    foreach(kind IN ITEMS Handle AssetHold NewEntity)
        set(source ${CMAKE_CURRENT_BINARY_DIR}/spawn_${kind}.cpp)
        file(CONFIGURE OUTPUT ${source} CONTENT "#include <orrery/assets/hold.h>
#include <orrery/world/commands.h>
namespace orrery {
struct Model;
void spawn(Commands commands) { commands.spawn(${handle_${kind}}); }
}
")
        add_test(NAME scene.NotAComponent.${kind} COMMAND_EXPAND_LISTS
            COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only ${source}
                "-I$<JOIN:$<TARGET_PROPERTY:orrery_scene,INCLUDE_DIRECTORIES>,;-I>")
        set_tests_properties(scene.NotAComponent.${kind} PROPERTIES
            PASS_REGULAR_EXPRESSION "error: static assertion failed[^\n]*a handle is not a component")
    endforeach()
endif()
