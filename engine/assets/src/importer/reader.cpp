#include "importer/reader.h"

#include "importer/conversion.h"

#include <assimp/BaseImporter.h>
#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>

#include <algorithm>
#include <cmath>
#include <memory>

namespace orrery::reading::importer {
namespace {

namespace fs = std::filesystem;

/// `folder / relative`, spelled as the disk has it: the author's file system may have ignored case.
fs::path match_case(fs::path folder, const fs::path& relative) {
    std::error_code error;
    for (const fs::path& step : relative) {
        fs::path match;
        if (!exists(folder / step, error)) {
            const std::string wanted = lower_case(step.string());
            for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
                 entry.increment(error)) {
                const fs::path name = entry->path().filename();
                if (lower_case(name.string()) == wanted && (match.empty() || name < match)) match = name;
            }
        }
        folder /= match.empty() ? step : match;
    }
    return folder;
}

/// Where a file may be, from a model's folder. An absolute path is never followed: it would load on one machine only.
std::vector<fs::path> guesses(std::string_view name) {
    if (name.size() > 2 && name.starts_with('"') && name.ends_with('"')) name = name.substr(1, name.size() - 2);
    std::u8string written(name.begin(), name.end());
    std::ranges::replace(written, u8'\\', u8'/');
    const fs::path path(written);
    std::vector<fs::path> paths;
    if (!written.starts_with(u8'/') && written.find(u8':') == written.npos) paths.push_back(path);
    const fs::path folder = path.parent_path().filename();
    for (const fs::path& guess : {folder / path.filename(), path.filename(), "textures" / path.filename()}) {
        if (std::ranges::find(paths, guess) == paths.end()) paths.push_back(guess);
    }
    return paths;
}

/// All that assimp sees of the disk: the model under a name of ours, and any other name as a material library.
class Files final : public Assimp::IOSystem {
public:
    Files(Conversion& work, std::string name, std::string_view bytes)
        : work_(work), name_(std::move(name)), bytes_(bytes) {}

    // Every name exists and opens. Otherwise assimp would try spellings and fallbacks of its own.
    bool Exists(const char*) const override { return true; }
    char getOsSeparator() const override { return '/'; }
    void Close(Assimp::IOStream* stream) override { delete stream; }

    Assimp::IOStream* Open(const char* name, const char*) override {
        const std::string_view bytes = name == name_ ? bytes_ : library(name);
        return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    }

private:
    std::string_view library(const std::string& names) {
        const auto [entry, is_new] = libraries_.try_emplace(names);
        std::string& text = entry->second;
        if (!is_new) return text = tidy_mtl(""); // Its materials are known already.
        // A statement may name several libraries, and a name may hold spaces.
        const std::string lower = lower_case(names);
        for (std::size_t start = 0; start < names.size();) {
            const std::size_t end = std::min(lower.find(".mtl ", start), names.size()) + 4;
            const std::string name = names.substr(start, end - start);
            Result<std::string_view> bytes = work_.fetch(name, true);
            if (bytes && bytes->find('\0') != bytes->npos) bytes = Error{"is not text in UTF-8"};
            if (!bytes) work_.ledger.warn("mtllib", quote(name) + ' ' + bytes.error().message);
            text += tidy_mtl(bytes ? *bytes : "");
            start = end + 1;
        }
        return text;
    }

    Conversion& work_;
    std::string name_;
    std::string_view bytes_;
    std::map<std::string, std::string> libraries_;
};

void keep_only(Assimp::Importer& importer, const std::string& extension) {
    const Assimp::BaseImporter* const wanted = importer.GetImporter(extension.c_str());
    for (std::size_t index = importer.GetImporterCount(); index-- > 0;) {
        Assimp::BaseImporter* const other = importer.GetImporter(index);
        if (other != wanted && importer.UnregisterLoader(other) == aiReturn_SUCCESS) delete other;
    }
}

Space read_space(const aiMetadata* settings) {
    if (!settings) return {};
    float centimetres = 1;
    settings->Get("UnitScaleFactor", centimetres);
    if (!(centimetres >= 1e-9F && centimetres <= 1e18F))
        throw Failure("GlobalSettings: UnitScaleFactor is not a length");

    Space space{.axes = glm::dmat3(0), .metres = centimetres / 100.0};
    for (int row = 0; const std::string name : {"CoordAxis", "UpAxis", "FrontAxis"}) {
        std::int32_t axis = row;
        std::int32_t sign = 1;
        settings->Get(name, axis);
        settings->Get(name + "Sign", sign);
        if (axis >= 0 && axis < 3) space.axes[axis][row] = sign < 0 ? -1 : 1;
        ++row;
    }
    if (glm::determinant(space.axes) == 0) {
        throw Failure("GlobalSettings: CoordAxis, UpAxis and FrontAxis must be 0, 1 and 2, in any order");
    }
    return space;
}

ModelContents read(Ledger& ledger, const std::string& extension, std::string_view bytes) {
    Conversion work(ledger);
    const std::string name = "model." + extension;
    Assimp::Importer importer;
    keep_only(importer, extension);
    importer.SetIOHandler(std::make_unique<Files>(work, name, bytes).release());
    // assimp's own folding of pivots and axes is wrong for animated and geometric pivots, and skips bare skeletons.
    importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, true);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION, true);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_CAMERAS, false);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_LIGHTS, false);

    work.scene = importer.ReadFile(name, 0);
    if (work.scene) {
        check_meshes(*work.scene);
        work.scene = importer.ApplyPostProcessing(aiProcess_Triangulate);
    }
    if (!work.scene || !work.scene->mRootNode) throw Failure("cannot be read: " + excerpt(importer.GetErrorString()));

    if (extension == "fbx") work.space = read_space(work.scene->mMetaData);
    read_nodes(work);
    read_materials(work);
    read_meshes(work);
    read_clips(work);
    return std::move(work.contents);
}

} // namespace

Result<std::string_view> Conversion::fetch(std::string_view name, bool is_library) {
    if (const Result<> counted = ledger.count_reference(); !counted) throw Failure(counted.error().message);
    for (const fs::path& guess : guesses(name)) {
        for (const fs::path& folder : folders_) {
            ledger.looked_for(folder / guess);
            const fs::path file = match_case(folder, guess);
            if (std::error_code ignored; !exists(file, ignored)) continue;
            if (is_library && std::ranges::find(folders_, file.parent_path()) == folders_.end()) {
                folders_.insert(folders_.begin(), file.parent_path());
            }
            return ledger.fetch(file);
        }
    }
    return Error{"cannot be found; put it beside the model"};
}

ModelContents read_fbx(Ledger& ledger, std::string_view bytes) {
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
    check_fbx(ledger, bytes);
    return read(ledger, "fbx", bytes);
}

ModelContents read_obj(Ledger& ledger, std::string_view bytes) {
    return read(ledger, "obj", tidy_obj(ledger, bytes));
}

} // namespace orrery::reading::importer
