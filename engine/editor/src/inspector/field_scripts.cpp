// The fields of the components that scripts declare. The script module is optional, so this goes by its schemas.

#include "field_form.h"

#include <orrery/reflect/detail/objects.h>

namespace orrery::editor {

// Only the script knows which member of a `ScriptField` is in use. It shows once that is other than zero.
FieldForm::Row FieldForm::script_row(Row row) {
    const Schemas& schemas = space_->world.schemas();
    const Schema* const schema = schemas.find(row.place.type->key);
    const SchemaField* const name = schema && schema->name == "orrery.ScriptField" ? schema->field("name") : nullptr;
    if (!name) return row;
    const void* const element = row.place.in(object_);
    const auto& title = *static_cast<const std::string*>(name->in(element));
    if (title.empty()) return row;
    row.title = title;

    const SchemaField*& member = script_members_[title];
    // A row must keep its shape while it is dragged or typed into.
    if (!boxes_.in_use()) {
        std::size_t used = 0;
        for (const SchemaField& field : schema->fields) {
            const auto value_in = [&](const void* object) {
                return detail::read_value(field.in(object), *field.type, schemas);
            };
            if (&field != name && value_in(element) != value_in(schema->defaults.get()))
                member = ++used == 1 ? &field : nullptr;
        }
    }
    if (member) row.place = row.place.member(*schema, *member);
    return row;
}

} // namespace orrery::editor
