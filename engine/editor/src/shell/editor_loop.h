#pragma once

#include "shell.h"

#include <orrery/app/detail/editor_run.h>

namespace orrery::editor {

/// Opens the document and the window, and runs frames until the user or the run ends them.
Result<> run_editor(App& app, detail::EditorRun& run, const EditorOptions& options,
                    const std::function<void(Shell&)>& after_frame = {});

} // namespace orrery::editor
