#pragma once

#include <orrery/core/detail/lower_case.h>
#include <orrery/orrery.h>
#include <orrery/streaming/streaming.h>

namespace orrery::tool {

/// A model, a scene file or a partitioned world.
struct Input {
    std::string file;
    Handle<Model> model;
    std::optional<SceneFile> scene;
    std::optional<CellManifest> cells;
};

/// Whether it is a folder, or has the name of a manifest. `open_input` refuses those.
bool is_partitioned(const std::string& file);

/// Makes the file's folder the root of the assets, so that the state hash does not depend on where the file lies.
void set_root_beside(Assets& assets, const std::string& file);

/// Does that, and reads the file. A model's pictures take most of its time, so they are decoded only to be drawn.
Result<Input> open_input(World& world, const std::string& file, bool to_draw = false);

/// Spawns the contents, under one entity at `placement` if it is a model or a placement is given. Returns the roots.
Result<std::vector<Entity>> spawn_input(World& world, const Input& input, std::optional<Transform> placement,
                                        bool warn);

/// Gives each model under `roots` the animator that `make(clip)` returns, if it has that clip. Fails if none has.
/// An empty `clip` stands for the first, and leaves alone what has an animator or no clips.
Result<> animate_models(World& world, const Input& input, std::span<const Entity> roots, const std::string& clip,
                        FunctionRef<Animator(Handle<Clip>)> make);

/// Spawns a model to be saved as a scene. Ids follow from the names on the way down, so a model that is exported again
/// with more nodes keeps those it had, and with them every override and soft reference.
Result<Entity> spawn_with_ids(World& world, Handle<Model> model);

/// Those that an app does not have by itself, and whose components a scene may hold.
void add_optional_plugins(App& app);

/// Lets `--edit` open `file` itself, or else offer to save what start-up has made as a scene beside it.
Result<> offer_editor(App& app, const std::string& file, bool open);

void print_warnings(std::span<const std::string> warnings);

/// Runs `work`, and turns what it throws, such as running out of memory, into an error that names the file.
Result<> blaming_file(const std::string& file, FunctionRef<Result<>()> work);

} // namespace orrery::tool
