#include "model_file.h"

#include <iostream>

namespace orrery::tool {

Result<ModelFile> open_model(Assets& assets, const std::string& file, const std::string& clip) {
    const std::filesystem::path path = std::filesystem::absolute(file);
    assets.set_root(path.parent_path());
    const Result<Handle<Model>> loaded = assets.load_model(path);
    if (!loaded) return loaded.error();
    const Model& model = *assets.get(*loaded);
    for (const std::string& warning : model.warnings) std::cerr << "warning: " << warning << '\n';
    if (clip.empty()) return ModelFile{*loaded};

    for (std::size_t index = 0; index < model.clips.size(); ++index) {
        if (clip == std::to_string(index)) return ModelFile{*loaded, model.clips[index]};
    }
    for (const Handle<Clip> handle : model.clips) {
        if (clip == assets.get(handle)->name) return ModelFile{*loaded, handle};
    }
    const std::string choice =
        model.clips.empty() ? "it has none" : "it has 0 to " + std::to_string(model.clips.size() - 1);
    return Error{file + ": there is no clip " + clip + "; " + choice};
}

Result<> blaming_file(const std::string& file, FunctionRef<Result<>()> work) {
    try {
        return work();
    } catch (const std::exception&) {
        return Error{file + ": " + describe_exception(std::current_exception())};
    }
}

} // namespace orrery::tool
