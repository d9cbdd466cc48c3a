#include "read_model.h"

#include "failure.h"
#include "gltf/container.h"
#include "gltf/json.h"
#include "gltf/reader.h"
#include "importer/reader.h"
#include "ledger.h"

#include <orrery/platform/detail/read_file.h>
#include <orrery/platform/file.h>

namespace orrery::reading {
namespace {

enum class Format { Gltf, Fbx, Obj };

constexpr std::string_view blanks = " \t\r\n\xEF\xBB\xBF"; // With the bytes of a byte-order mark.

/// OBJ has no signature, but the first statement of nearly every file is one of a few.
bool resembles_obj(std::string_view text) {
    for (std::size_t at = 0; (at = text.find_first_not_of(blanks, at)) != text.npos;) {
        if (text[at] != '#') {
            const std::string_view word = text.substr(at, text.find_first_of(" \t", at) - at);
            return word == "v" || word == "o" || word == "g" || word == "mtllib";
        }
        at = text.find_first_of("\r\n", at);
    }
    return false;
}

Format format_of(const std::filesystem::path& file, std::string_view bytes) {
    if (bytes.find_first_not_of(blanks) == bytes.npos) throw Failure("is empty");
    if (bytes.starts_with("version https://git-lfs")) {
        throw Failure("is a Git LFS pointer, not a model; fetch the model with `git lfs pull`");
    }
    const std::string_view start = bytes.substr(0, 4096);
    if (bytes.starts_with("glTF") || gltf::resembles_json(bytes)) return Format::Gltf;
    if (bytes.starts_with(importer::binary_fbx_signature) || start.find("FBXHeaderExtension:") != start.npos) {
        return Format::Fbx;
    }
    const std::string extension = lower_case(file.extension().string());
    if (extension == ".obj" || resembles_obj(start)) return Format::Obj;
    if (extension == ".gltf" || extension == ".glb") return Format::Gltf;
    if (extension == ".fbx") return Format::Fbx;
    throw Failure("is not glTF (.gltf, .glb), FBX (.fbx) or OBJ (.obj), the formats of models that are read");
}

ModelContents read_contents(Ledger& ledger, std::string_view bytes) {
    const Format format = format_of(ledger.file(), bytes);
    if (format == Format::Gltf) return gltf::read(ledger, bytes);
#if ORRERY_WITH_ASSIMP
    return format == Format::Fbx ? importer::read_fbx(ledger, bytes) : importer::read_obj(ledger, bytes);
#else
    throw Failure("this build reads neither FBX nor OBJ; configure Orrery with -DORRERY_WITH_ASSIMP=ON, or convert "
                  "the model to glTF");
#endif
}

} // namespace
} // namespace orrery::reading

namespace orrery::detail {

Result<ModelContents> read_model(const std::filesystem::path& file, const ModelLimits& limits,
                                 std::vector<std::filesystem::path>* files) {
    const Result<std::string> bytes = read_file_padded(file, limits.file_bytes, reading::gltf::JsonDocument::padding);
    if (!bytes) return bytes.error();
    reading::Ledger ledger(file, bytes->size(), limits);
    ModelContents contents;
    std::optional<Error> error;
    try {
        contents = reading::read_contents(ledger, *bytes);
    } catch (const reading::Failure& failure) {
        error = Error{file.string() + ": " + failure.what()};
    }
    ledger.close(contents);
    if (files) *files = contents.files;
    if (error) return *error;
    return contents;
}

} // namespace orrery::detail
