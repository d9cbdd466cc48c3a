#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace orrery::editor {

/// The contents of a dialog that chooses a scene file, by browsing or by typing a path.
class FilePicker {
public:
    /// Starts in the file's folder. To save, its name is offered.
    FilePicker(const std::filesystem::path& file, bool to_save);

    /// Returns the file in the frame in which it is chosen. A name to save under gets ".scene.json" if it has neither
    /// form's ending.
    std::optional<std::filesystem::path> show();

private:
    struct Entry {
        bool is_file = false;
        std::string name;

        friend auto operator<=>(const Entry&, const Entry&) = default;
    };

    void enter(const std::filesystem::path& folder);
    /// Returns the entry that was double-clicked, if any.
    std::string show_entries();

    std::filesystem::path folder_;
    std::vector<Entry> entries_;
    std::string trouble_;
    std::string name_;
    std::string offered_;
    bool to_save_;
    bool focus_name_ = true;
};

} // namespace orrery::editor
