#include "openworld.h"

int main(int argc, char** argv) {
    openworld::Options options;
    orrery::App app({.show_statistics = false});
    app.flags().describe("A journey through a million entities, which are generated once and streamed from disk.");
    app.flags().flag("--autopilot", "Let the traveller find the way, as when headless", options.autopilot);
    app.flags().option("--world", "DIR", "Where the land is kept (default: beside the program)", options.folder);
    app.flags().number("--cells", "The side of the land, in cells of 64 m (default: 64)", options.cells, 4, 512);
    app.flags().number("--view", "How far cells are drawn, in metres (default: 144)", options.view, 16, 512);
    openworld::add_game(app, options);
    return app.run(argc, argv);
}
