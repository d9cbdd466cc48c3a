#include <orrery/serialize/detail/rows.h>

#include "codec.h"
#include "forms.h"
#include "upgrade.h"

#include <orrery/serialize/detail/paths.h>

namespace orrery::detail {
namespace {

constexpr const char* description_name = "the description of a type";

} // namespace

Result<> encode_binary(const SceneFile& file, const std::filesystem::path& path, std::string& bytes) {
    return within_memory(path, [&] { return write_binary(file.data(), absolute_or_given(path), true, bytes); });
}

Result<RowWriter> RowWriter::create(const Schema& schema, const SchemaTable& schemas, std::string& description) {
    const auto types = std::make_shared<TypeTable>();
    std::optional<Codec> codec = Codec::compile(add_stored_type(*types, schema, schemas), *types, schema, schemas);
    ORRERY_CHECK(codec, "a schema fits the stored type that was made from it");
    SceneData data;
    data.types = types;
    if (const Result<> written = write_binary(data, description_name, true, description); !written)
        return written.error();
    RowWriter writer;
    writer.codec_ = std::make_shared<const Codec>(*std::move(codec));
    return writer;
}

void RowWriter::write(const void* objects, std::size_t count, Bytes& out,
                      FunctionRef<std::uint32_t(std::uint64_t)> asset) const {
    codec_->encode(objects, count, out, {asset, [](Entity entity) { return entity; }});
}

Result<RowReader> RowReader::create(std::uint64_t type, std::string description, const SchemaTable& schemas) {
    const Result<SceneData> data = read_binary(std::make_shared<const std::string>(std::move(description)),
                                               description_name, {.binary_bytes = std::size_t{64} << 20});
    if (!data) return data.error();
    const auto stored = data->types->find(type);
    if (stored == data->types->end()) return Error{std::string(description_name) + " lacks that type"};

    RowReader reader;
    reader.schemas_ = &schemas;
    reader.schema_ = schemas.find(type);
    reader.types_ = data->types;
    if (!reader.schema_) {
        return Error{"this program has no schema for " + stored->second.name + "; if it was renamed, give it the id " +
                     std::to_string(type)};
    }
    if (const Result<> possible = Upgrader(*data->types, schemas).check(stored->second); !possible)
        return possible.error();
    if (std::optional<Codec> codec = Codec::compile(stored->second, *data->types, *reader.schema_, schemas))
        reader.codec_ = std::make_shared<const Codec>(*std::move(codec));
    return reader;
}

Result<> RowReader::read(std::span<const std::byte> rows, void* objects, std::size_t count, const AssetPaths& names,
                         AssetResolver resolve) const {
    const auto by_number = [&](std::uint32_t number, TypeKey type) -> std::optional<std::uint64_t> {
        if (number == 0) return AssetRef{}.handle_bits;
        if (number > names.paths().size()) return std::nullopt;
        const Result<std::uint64_t> bits = resolve(names.paths()[number - 1], type);
        return bits ? std::optional(*bits) : std::nullopt;
    };
    if (codec_ && codec_->decode(rows, objects, count, by_number)) return {};

    // The slow way also says what the quick one found amiss.
    const Upgrader upgrader(*types_, *schemas_);
    const Shape shape = types_->at(schema_->id).shape();
    for (std::size_t row = 0; row < count; ++row) {
        void* const object = static_cast<std::byte*>(objects) + row * schema_->type->size;
        Result<AnyValue> value = unpack(rows, shape, *types_, names);
        Result<> done = value ? upgrader.upgrade(*value, shape) : value.error();
        if (done) done = ValueWriter{*schemas_, resolve}.write_fields(object, *schema_, value->as<FieldRecord>());
        if (!done) return Error{schema_->name + done.error().message};
    }
    return rows.empty() ? Result<>{} : Error{schema_->name + ": the values go on past the last one"};
}

} // namespace orrery::detail
