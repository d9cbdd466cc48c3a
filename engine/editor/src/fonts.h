#pragma once

#include <memory>

namespace orrery::editor {

/// The fonts of ImGui's current context. Make it before that context's first frame, and destroy it after the context.
class Fonts {
public:
    Fonts();
    ~Fonts();

    /// Before each frame.
    void update();

private:
    struct State;

    std::unique_ptr<State> state_;
};

} // namespace orrery::editor
