#pragma once

#include <memory>

namespace orrery::editor {

struct FontSearch;

/// The editor's font: the system's sans-serif, or else ImGui's own, and behind it whichever of the system's fonts the
/// text turns out to need. Make it with ImGui's context current, before the first frame, and let it outlive that.
class Fonts {
public:
    Fonts();
    explicit Fonts(const FontSearch& search);
    ~Fonts();

    /// Call it before each frame. It adds fonts for the characters that the last one lacked.
    void update();

private:
    struct State;

    std::unique_ptr<State> state_;
};

} // namespace orrery::editor
