#include "commands.h"

#include <orrery/core/result.h>

#include <iostream>
#include <string_view>
#include <vector>

namespace {

constexpr std::string_view usage = R"(Usage: orrery COMMAND [ARGS]

  new NAME              Write a small game in a new folder, to build with CMake
  run FILE              Show and animate a model, a scene or a partitioned world, and report the time of each system
  edit [FILE]           Open a scene or a model in the editor, or start an empty scene
  inspect FILE          Print the hierarchy of a model or a scene, at rest or at a moment of a clip
  convert IN OUT        Write a model or a scene as .scene.json or .scene.bin
  partition SCENE DIR   Cut a scene or a model into cells for streaming

A model is glTF (.gltf, .glb), FBX (.fbx) or OBJ (.obj).
See orrery COMMAND --help for the flags, and orrery --version for the version.
)";

} // namespace

int main(int argc, char** argv) try {
    const std::string_view command = argc > 1 ? argv[1] : "";
    using namespace orrery::tool;
    for (const auto& [known, function] : {std::pair("new", &new_project),
                                          {"run", &run},
                                          {"edit", &edit},
                                          {"inspect", &inspect},
                                          {"convert", &convert},
                                          {"partition", &partition}}) {
        if (command != known) continue;
        const std::string name = "orrery " + std::string(command);
        std::vector<const char*> arguments(argv + 1, argv + argc);
        arguments.front() = name.c_str();
        return function(argc - 1, arguments.data());
    }
    if (command == "--help" || command == "-h" || command == "help") return std::cout << usage, 0;
    if (command == "--version") return std::cout << "orrery " ORRERY_VERSION "\n", 0;
    if (!command.empty()) std::cerr << "orrery: there is no command \"" << command << "\"\n";
    std::cerr << usage;
    return 2;
} catch (...) {
    std::cerr << "orrery: " << orrery::detail::describe_exception(std::current_exception()) << '\n';
    return 1;
}
