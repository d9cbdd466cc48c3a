#include "arena.h"

#if __has_include(<orrery/editor/editor.h>)
#include <orrery/editor/editor.h>
#endif

int main(int argc, char** argv) {
    arena::Options options;
    orrery::App app({.show_statistics = false});
    app.flags().describe("A fight against waves of enemies, with physics, quick saves and a key that rewinds time.");
    app.flags().flag("--autopilot", "Let the game play itself, as it does when headless", options.autopilot);
    app.flags().option("--quick-save", "F", "Where F5 saves and F9 loads (default: arena.scene.bin)",
                       options.quick_save);
    arena::add_game(app, options);
#if __has_include(<orrery/editor/editor.h>)
    orrery::add_editor(app);
#endif
    return app.run(argc, argv);
}
