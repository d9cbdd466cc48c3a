#pragma once

#include <orrery/orrery.h>

namespace orrery::tool {

struct ModelFile {
    Handle<Model> model;
    Handle<Clip> clip; ///< Null if none was chosen.
};

/// Loads a model, prints its warnings, and finds a clip by number or name; an empty `clip` chooses none.
/// The file's folder becomes the root of the assets, so the state hash does not depend on where the file lies.
Result<ModelFile> open_model(Assets& assets, const std::string& file, const std::string& clip);

/// Runs `work`, and turns what it throws, such as running out of memory, into an error that names the file.
Result<> blaming_file(const std::string& file, FunctionRef<Result<>()> work);

} // namespace orrery::tool
