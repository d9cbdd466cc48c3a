#pragma once

#include "report.h"

#include <orrery/serialize/detail/packing.h>

#include <set>

namespace orrery::detail::text {

/// What the reader knows of a type besides its `StoredType`.
struct FileType {
    StoredType* stored;
    const Schema* program; ///< Of the same id, or null.
    Json origin;           ///< Its entry under "schemas", or else where it was first needed.
    /// By every name that the file uses. A field can have two: the file's and the program's.
    std::map<std::string, std::uint32_t, std::less<>> field_ids;
    std::set<std::string_view> unknown_fields;
    std::map<std::uint32_t, Json> written_defaults; ///< By field id.
    std::vector<Bytes> packed_defaults;             ///< Beside `stored->fields`.
};

/// The types of one file: those under "schemas", and those that its values need besides. Since a row's layout depends
/// on every field of its type, all values are surveyed before the first is packed.
class FileTypes {
public:
    FileTypes(Json root, const SchemaTable& program, const SceneLimits& limits, Report& report);

    /// The type of a component or resource, which is added if need be.
    FileType& named(std::string_view name, Json where);
    /// Adds the fields and enumerators that a row uses and its types lack.
    void survey(Json row, FileType& type);
    /// Ends the survey. The table is then sound, but for its defaults.
    void finish();

    FileType& operator[](std::uint64_t id) { return types_.at(id); }
    const std::shared_ptr<TypeTable>& table() const { return table_; }

private:
    void declare(Json schema);
    void read_enum(Json schema, StoredType& type);
    void read_fields(Json schema, FileType& type);
    FileType& track(StoredType& type, Json origin);
    void check() const;

    FileType& add(std::string_view name, Json where);
    void track_added(const Shape& shape, Json where);
    void fit_to_file(StoredField& field, Json where);
    void survey(Json value, const Shape& shape);
    void add_field(Json member, FileType& type);
    static void add_enumerator(std::string_view name, const FileType& type);

    Json root_;
    const SchemaTable& program_;
    const SceneLimits& limits_;
    Report& report_;
    std::shared_ptr<TypeTable> table_ = std::make_shared<TypeTable>();
    std::map<std::uint64_t, FileType> types_;
    std::unordered_map<std::string_view, FileType*> by_name_;
};

} // namespace orrery::detail::text
