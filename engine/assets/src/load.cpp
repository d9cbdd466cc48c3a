#include "read_model.h"

#include <orrery/assets/assets.h>

#include <algorithm>
#include <new>
#include <system_error>

namespace orrery {
namespace {

namespace fs = std::filesystem;

bool climbs(const fs::path& path) {
    return std::ranges::any_of(path, [](const fs::path& step) { return step == ".."; });
}

/// The path from the root, in one spelling. Links below the root are not followed: where they lead differs from one
/// machine to the next, and a name must not.
fs::path path_from_root(const fs::path& root, const fs::path& path) {
    const fs::path file = root / path;
    if (fs::path plain = file.lexically_normal().lexically_relative(root); !climbs(path) && !climbs(plain))
        return plain;
    // Only the file system knows where ".." leads after a link, or whether a path from outside comes back in.
    std::error_code error;
    const fs::path folder = fs::weakly_canonical(file.parent_path(), error);
    return (error ? file : folder / file.filename()).lexically_normal().lexically_relative(root);
}

template <class T>
void resolve(Handle<T>& handle, const std::vector<Handle<T>>& handles) {
    if (handle) handle = handles[handle.index()];
}

} // namespace

/// Moves the contents of a file into the store, and takes them out again unless all of them arrive.
class Assets::Installation {
public:
    Installation(Assets& assets, std::string name) : assets_(assets), name_(std::move(name)) {}
    Installation(const Installation&) = delete;
    Installation& operator=(const Installation&) = delete;
    ~Installation() {
        for (const Key part : parts_) assets_.erase(part);
    }

    Result<Handle<Model>> run(const fs::path& file, detail::ModelContents contents) {
        const std::pair<const char*, std::size_t> kinds[] = {{"image", contents.images.size()},
                                                             {"material", contents.materials.size()},
                                                             {"mesh", contents.meshes.size()},
                                                             {"skin", contents.skins.size()},
                                                             {"clip", contents.clips.size()}};
        std::size_t part_count = 0;
        for (const auto& [kind, count] : kinds) {
            part_count += count;
            for (std::size_t index = 0; index < count; ++index) {
                if (assets_.key_of(part_name(kind, index))) return name_taken(file, part_name(kind, index));
            }
        }
        parts_.reserve(part_count); // So that no part can be added and then go unrecorded.

        Model model{.nodes = std::move(contents.nodes), .warnings = std::move(contents.warnings)};
        model.images = add_parts("image", contents.images);
        for (Material& material : contents.materials) {
            for (Texture* texture :
                 {&material.base_color_texture, &material.metallic_roughness_texture, &material.normal_texture,
                  &material.occlusion_texture, &material.emissive_texture}) {
                resolve(texture->image, model.images);
            }
        }
        model.materials = add_parts("material", contents.materials);
        for (Mesh& mesh : contents.meshes) {
            for (Primitive& primitive : mesh.primitives) resolve(primitive.material, model.materials);
        }
        model.meshes = add_parts("mesh", contents.meshes);
        model.skins = add_parts("skin", contents.skins);
        model.clips = add_parts("clip", contents.clips);
        for (ModelNode& node : model.nodes) {
            resolve(node.mesh, model.meshes);
            resolve(node.skin, model.skins);
        }

        auto origin = std::make_unique<Origin>(Origin{.file = file});
        const Handle<Model> handle = assets_.add(name_, std::move(model));
        origin->parts.swap(parts_);
        assets_.entries_.find(Key(handle.bits()))->origin = std::move(origin);
        return handle;
    }

    static Error name_taken(const fs::path& file, const std::string& name) {
        return {file.string() + ": another asset is already named \"" + name + "\"; remove that one first"};
    }

private:
    std::string part_name(const char* kind, std::size_t index) const {
        return name_ + '#' + kind + '/' + std::to_string(index);
    }

    template <class Part>
    std::vector<Handle<Part>> add_parts(const char* kind, std::vector<Part>& parts) {
        std::vector<Handle<Part>> handles(parts.size());
        for (std::size_t index = 0; index < parts.size(); ++index) {
            handles[index] = assets_.add(part_name(kind, index), std::move(parts[index]));
            parts_.emplace_back(handles[index].bits());
        }
        return handles;
    }

    Assets& assets_;
    std::string name_;
    std::vector<Key> parts_;
};

Result<Handle<Model>> Assets::load_model(const fs::path& path, const ModelLimits& limits) {
    const Result<Key> key = load_file(path, type_key<Model>, limits);
    if (!key) return key.error();
    return Handle<Model>(key->bits());
}

Result<std::uint64_t> Assets::load(const fs::path& path, TypeKey type, std::string_view name) {
    const auto [file, part] = split_part(path.native());
    const TypeKey file_type = part.empty() ? type : type_key<Model>;
    Result<Key> key = key_of(name);
    if (name.empty()) {
        key = load_file(file, file_type, {});
    } else if (!*key) {
        std::error_code ignored;
        const fs::path by_name = (root_ / name).lexically_normal();
        key = read_file(!exists(fs::path(file), ignored) && exists(by_name, ignored) ? by_name : file,
                        std::string(name), file_type, {});
        if (key) entries_.find(*key)->origin->named_by_save = true;
    }
    if (!key) return key.error();
    const std::string full_name = *entries_.find(*key)->name + std::string(part);
    if (!key_of(full_name)) return Error{std::string(file) + ": has no " + std::string(part.substr(1))};
    return find(full_name, type);
}

Result<Assets::Key> Assets::load_file(const fs::path& path, TypeKey type, const ModelLimits& limits) {
    const fs::path relative = path_from_root(root_, path);
    const fs::path file = (root_ / relative).lexically_normal();
    const std::string name = relative.generic_string();
    const Entry* const entry = entries_.find(key_of(name));
    if (!entry) return read_file(file, name, type, limits);
    // After a change of root, the same name can stand for another file.
    const bool same =
        entry->type == type && (!entry->origin || entry->origin->named_by_save || entry->origin->file == file);
    if (!same) return Installation::name_taken(file, name);
    return key_of(name);
}

Result<Assets::Key> Assets::read_file(const fs::path& file, const std::string& name, TypeKey type,
                                      const ModelLimits& limits) try {
    if (type == type_key<Model>) {
        Result<detail::ModelContents> contents = detail::read_model(file, limits);
        if (!contents) return contents.error();
        const Result<Handle<Model>> model = Installation(*this, name).run(file, std::move(*contents));
        if (!model) return model.error();
        return Key(model->bits());
    }
    const auto loader = loaders_.find(type);
    if (loader == loaders_.end())
        return Error{file.string() + ": nothing reads a " + std::string(type->name) + " from a file of its own"};
    Result<Owned> value = loader->second(file);
    if (!value) return value.error();
    auto origin = std::make_unique<Origin>(Origin{.file = file});
    const Key key = put(name, type, *std::move(value));
    entries_.find(key)->origin = std::move(origin);
    return key;
} catch (const std::bad_alloc&) {
    return Error{file.string() + ": is too large: it does not fit in memory"};
}

} // namespace orrery
