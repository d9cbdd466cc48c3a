#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::editor {

/// Whether each word of `search` is in `text`, whatever the case of A to Z.
bool matches_search(std::string_view text, std::string_view search);

struct PickerRow {
    std::string name;
    std::string remark; ///< Dim, on the right.
    bool dim = false;
};

/// What a picker offers, each thing by a number.
struct PickerChoices {
    /// Called on opening, and when the search changes.
    std::function<std::vector<std::uint64_t>(std::string_view search)> find;
    /// Called for the rows in view.
    std::function<PickerRow(std::uint64_t key, std::string_view search)> describe;
};

/// A popup with a search box over a list of any length. The arrows move through it, and Enter picks.
class FieldPicker {
public:
    struct Picked {
        std::uint64_t key;
        std::string search;
    };

    /// Its landmarks are "search", and "pick/" with the name of a row.
    explicit FieldPicker(std::string_view panel) : panel_(panel) {}

    /// Opens it under the last widget.
    void open();
    /// Call in each frame under the ImGui ids that `open` was called under. `stale` closes it.
    std::optional<Picked> show(const PickerChoices& choices, bool stale);

private:
    std::optional<std::uint64_t> show_rows(const PickerChoices& choices, bool follow);

    std::string_view panel_;
    std::string search_;
    std::vector<std::uint64_t> found_;
    int current_ = 0;
};

} // namespace orrery::editor
