#include "field_form.h"
#include "panel.h"
#include "types.h"
#include "ui.h"

#include <vector>

namespace orrery::editor {
namespace {

class ResourcesPanel final : public Panel {
public:
    void show(Workspace& space) override {
        form_.begin(space);
        std::vector<const Schema*> editable, kept;
        for (const auto& [id, schema] : space.world.schemas().all()) {
            if (find_object(space.world, {}, schema))
                (is_engine_kept_resource(schema) ? kept : editable).push_back(&schema);
        }
        sort_types(editable);
        sort_types(kept);
        if (editable.empty()) dim_text("There is no resource to edit.");
        for (const Schema* schema : editable) form_.section({.schema = schema});
        show_add(space);
        for (const Schema* schema : kept) form_.section({.schema = schema, .engine_kept = true});
        form_.end();
    }

private:
    void show_add(Workspace& space) {
        ImGui::Spacing();
        const bool pressed = ImGui::Button("Add resource", {ImGui::GetContentRegionAvail().x, 0});
        mark("resources", "add");
        const AddableTypes types(space, true);
        if (const auto picked = form_.pick(pressed, types.choices())) {
            form_.later(
                [&space, &schema = types.schema(picked->key)] { space.report(space.edits.add_resource(schema.name)); });
        }
        ImGui::Spacing();
    }

    FieldForm form_{"resources", FieldForm::Subject::Resources};
};

} // namespace

std::unique_ptr<Panel> make_resources_panel() {
    return std::make_unique<ResourcesPanel>();
}

} // namespace orrery::editor
