#include "commands.h"
#include "input.h"

namespace orrery::tool {

int edit(int argc, const char* const* argv) {
    std::string file;
    Input input;
    App app;
    add_optional_plugins(app);
    app.flags().describe("Opens the editor. It knows the engine's own types; a game's are kept as they are.");
    app.flags().option("[FILE]", "", "A .scene.json or .scene.bin file, or a model to start a new scene with", file);
    app.before_run([&](const RunOptions& /*options*/) {
        return blaming_file(file, [&]() -> Result<> {
            Result<Input> opened = file.empty() ? Input{} : open_input(app.world(), file, true);
            if (!opened) return opened.error();
            input = *std::move(opened);
            const bool is_scene = std::exchange(input.scene, std::nullopt).has_value();
            return offer_editor(app, file, is_scene);
        });
    });
    app.start([&](World& world) {
        const Result<Entity> root = input.model ? spawn_with_ids(world, input.model) : Entity{};
        return root ? Result<>{} : root.error();
    });

    std::vector<const char*> arguments(argv, argv + argc);
    arguments.insert(arguments.begin() + 1, "--edit");
    return app.run(argc + 1, arguments.data());
}

} // namespace orrery::tool
