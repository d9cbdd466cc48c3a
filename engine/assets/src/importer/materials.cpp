#include "importer/conversion.h"

#include <assimp/material.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <tuple>

namespace orrery::reading::importer {
namespace {

std::string_view file_name(std::string_view path) {
    return path.substr(path.find_last_of("/\\") + 1);
}

/// The pixel at the same place in a picture of any size. White if there is none.
glm::u8vec4 pixel_at(const Image& image, std::size_t x, std::size_t y, const Image& frame) {
    if (image.pixels.empty()) return glm::u8vec4(255);
    return image.pixels[y * image.height / frame.height * image.width + x * image.width / frame.width];
}

class MaterialReader {
public:
    explicit MaterialReader(Conversion& work) : work_(work), images_(work.contents.images) {}

    Material read(const aiMaterial& source) {
        source_ = &source;
        Material material{.name = std::string(to_text(source.GetName()))};
        place_ = "material " + quote(material.name);
        work_.spend(place_, 1, sizeof(Material) + work_.ledger.part_bytes());
        read_base(material);
        read_finish(material);

        material.normal_texture = texture({aiTextureType_NORMALS, aiTextureType_NORMAL_CAMERA});
        if (!material.normal_texture.image) material.normal_texture = bump_texture();
        material.occlusion_texture = texture({aiTextureType_AMBIENT_OCCLUSION});
        material.emissive_texture = texture({aiTextureType_EMISSIVE, aiTextureType_EMISSION_COLOR});
        material.emissive =
            usable(material.emissive_texture) ? glm::vec3(1) : colour(AI_MATKEY_COLOR_EMISSIVE).value_or(glm::vec3(0));
        material.emissive *= std::clamp(number(AI_MATKEY_EMISSIVE_INTENSITY).value_or(1), 0.F, 1e9F);
        material.double_sided = number(AI_MATKEY_TWOSIDED).value_or(0) != 0;
        return material;
    }

private:
    enum class Packing { Opacity, Finish };

    // In these formats a texture takes the place of its factor: Maya writes black beside one, and others grey.

    void read_base(Material& material) {
        material.base_color_texture = texture({aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE});
        const glm::vec3 diffuse = colour(AI_MATKEY_COLOR_DIFFUSE).value_or(glm::vec3(0.8F));
        const glm::vec3 base =
            usable(material.base_color_texture) ? glm::vec3(1) : colour(AI_MATKEY_BASE_COLOR).value_or(diffuse);
        const MaterialTexture opacity = texture({aiTextureType_OPACITY});
        float alpha = usable(opacity) ? 1 : number(AI_MATKEY_OPACITY).value_or(1);
        if (alpha <= 0) {
            work_.ledger.warn(place_, "has an opacity of 0, which some exporters write for 1; it is taken as opaque");
            alpha = 1;
        }
        material.base_color = glm::clamp(glm::vec4(base, alpha), 0.F, 1.F);
        if (usable(opacity)) material.base_color_texture = pack(Packing::Opacity, material.base_color_texture, opacity);
        if (usable(opacity) || alpha < 1) material.alpha_mode = AlphaMode::Blend;
    }

    void read_finish(Material& material) {
        const MaterialTexture rough = texture({aiTextureType_DIFFUSE_ROUGHNESS});
        const MaterialTexture metal = texture({aiTextureType_METALNESS});
        // The roughness whose highlight is as wide as that of a Blinn-Phong exponent.
        const float exponent = std::max(number(AI_MATKEY_SHININESS).value_or(0), 0.F);
        const float roughness = number(AI_MATKEY_ROUGHNESS_FACTOR).value_or(std::sqrt(std::sqrt(2 / (exponent + 2))));
        material.roughness = usable(rough) ? 1 : std::clamp(roughness, 0.F, 1.F);
        material.metallic = usable(metal) ? 1 : std::clamp(number(AI_MATKEY_METALLIC_FACTOR).value_or(0), 0.F, 1.F);
        if (usable(rough) || usable(metal)) material.metallic_roughness_texture = pack(Packing::Finish, rough, metal);
    }

    /// Many exporters put a normal map where a height map belongs. A real height map is grey.
    MaterialTexture bump_texture() {
        const MaterialTexture bump = texture({aiTextureType_HEIGHT});
        if (!bump.image) return bump;
        const SharedArray<glm::u8vec4>& pixels = images_[bump.image.index()].pixels;
        const auto grey = [](glm::u8vec4 pixel) { return pixel.r == pixel.g && pixel.g == pixel.b; };
        if (pixels.empty() || !std::ranges::all_of(pixels, grey)) return bump;
        work_.ledger.warn(place_, "its bump map holds heights, not normals, and is ignored");
        return {};
    }

    std::optional<float> number(const char* key, unsigned type, unsigned index) const {
        float value = 0;
        if (source_->Get(key, type, index, value) != aiReturn_SUCCESS) return std::nullopt;
        return checked(std::isfinite(value), key) ? std::optional(value) : std::nullopt;
    }

    std::optional<glm::vec3> colour(const char* key, unsigned type, unsigned index) const {
        aiColor3D value;
        if (source_->Get(key, type, index, value) != aiReturn_SUCCESS) return std::nullopt;
        if (!checked(std::isfinite(value.r + value.g + value.b), key)) return std::nullopt;
        return glm::clamp(glm::vec3(value.r, value.g, value.b), 0.F, 1e9F);
    }

    bool checked(bool finite, std::string_view key) const {
        if (!finite) work_.ledger.warn(place_, std::string(key.substr(5)) + " is not finite, and is ignored");
        return finite;
    }

    bool usable(const MaterialTexture& use) const { return use.image && images_[use.image.index()].width > 0; }

    /// The first of these that the material has.
    MaterialTexture texture(std::initializer_list<aiTextureType> types) {
        for (const aiTextureType type : types) {
            aiString path;
            unsigned set = 0;
            std::array<aiTextureMapMode, 3> modes{};
            if (source_->GetTexture(type, 0, &path, nullptr, &set, nullptr, nullptr, modes.data()) !=
                    aiReturn_SUCCESS ||
                path.length == 0) {
                continue;
            }
            const auto wrap = [](aiTextureMapMode mode) {
                return mode == aiTextureMapMode_Clamp ? TextureSampler::Wrap::ClampToEdge
                                                      : TextureSampler::Wrap::Repeat;
            };
            return {.image = image(to_text(path)),
                    .sampler = {.wrap_u = wrap(modes[0]), .wrap_v = wrap(modes[1])},
                    .texcoord = set < AI_MAX_NUMBER_OF_TEXTURECOORDS ? set : 0,
                    .transform = texture_transform(type)};
        }
        return {};
    }

    TextureTransform texture_transform(aiTextureType type) const {
        aiUVTransform from;
        if (source_->Get(AI_MATKEY_UVTRANSFORM(type, 0), from) != aiReturn_SUCCESS) return {};
        if (from.mRotation != 0) work_.ledger.warn(place_, "the rotation of a texture is ignored");
        // V runs the other way, both before the transform and after it.
        const glm::vec2 offset(from.mTranslation.x, 1 - from.mScaling.y - from.mTranslation.y);
        if (!checked(std::isfinite(offset.x + offset.y + from.mScaling.x), _AI_MATKEY_UVTRANSFORM_BASE)) return {};
        return {.offset = offset, .scale = {from.mScaling.x, from.mScaling.y}};
    }

    std::optional<std::string_view> embedded(std::string_view path) const {
        const aiTexture* match = nullptr;
        for (const aiTexture* each : std::span(work_.scene->mTextures, work_.scene->mNumTextures)) {
            const std::string_view name = to_text(each->mFilename);
            if (each->mHeight != 0 || !each->pcData) continue; // FBX embeds files, never bare pixels.
            if (name == path || (!match && file_name(name) == file_name(path))) match = each;
        }
        if (!match) return std::nullopt;
        return std::string_view(reinterpret_cast<const char*>(match->pcData), match->mWidth);
    }

    Handle<Image> image(std::string_view path) {
        if (const auto known = by_path_.find(path); known != by_path_.end()) return known->second;
        const std::optional<std::string_view> inside = embedded(path);
        const Result<std::string_view> bytes = inside ? *inside : work_.fetch(path);
        Result<Image> decoded = bytes ? work_.ledger.decode(*bytes) : bytes.error();
        if (!decoded) work_.ledger.warn(place_, quote(path) + ' ' + decoded.error().message);
        Image picture = decoded ? *std::move(decoded) : Image{};
        picture.name = file_name(path);
        return by_path_[std::string(path)] = add(std::move(picture));
    }

    Handle<Image> add(Image picture) {
        work_.spend(place_, 1, sizeof(Image) + work_.ledger.part_bytes());
        images_.push_back(std::move(picture));
        return {static_cast<std::uint32_t>(images_.size() - 1), 0};
    }

    /// Makes one texture of two, as `Material` wants them. At least one is usable.
    MaterialTexture pack(Packing packing, const MaterialTexture& first, const MaterialTexture& second) {
        MaterialTexture packed = usable(first) ? first : second;
        if (first.image == second.image) return packed; // Its author has packed it.
        const auto [known, is_new] = packed_.try_emplace({packing, first.image.bits(), second.image.bits()});
        if (is_new) {
            const auto picture = [&](const MaterialTexture& use) {
                return usable(use) ? images_[use.image.index()] : Image{};
            };
            known->second = add(combine(packing, picture(first), picture(second)));
        }
        packed.image = known->second;
        return packed;
    }

    Image combine(Packing packing, const Image& first, const Image& second) {
        Image result{.name = first.name + '+' + second.name,
                     .width = std::max(first.width, second.width),
                     .height = std::max(first.height, second.height)};
        if (!work_.ledger.limits().decode_images) return result;
        if (const Result<> spent = work_.ledger.spend_pixels(result.width, result.height); !spent) {
            work_.ledger.warn(place_, quote(result.name) + ' ' + spent.error().message);
            return {.name = result.name};
        }
        // An opacity map has its values in its alpha if it has one, and else in its brightness.
        const bool by_alpha = std::ranges::any_of(second.pixels, [](glm::u8vec4 pixel) { return pixel.a < 255; });
        std::vector<glm::u8vec4> pixels;
        pixels.reserve(std::size_t{result.width} * result.height);
        for (std::size_t y = 0; y < result.height; ++y) {
            for (std::size_t x = 0; x < result.width; ++x) {
                const glm::u8vec4 one = pixel_at(first, x, y, result);
                const glm::u8vec4 other = pixel_at(second, x, y, result);
                pixels.push_back(packing == Packing::Finish
                                     ? glm::u8vec4(255, one.g, other.b, 255)
                                     : glm::u8vec4(one.r, one.g, one.b, by_alpha ? other.a : other.g));
            }
        }
        result.pixels = std::move(pixels);
        return result;
    }

    Conversion& work_;
    std::vector<Image>& images_;
    const aiMaterial* source_ = nullptr;
    std::string place_;
    std::map<std::string, Handle<Image>, std::less<>> by_path_;
    std::map<std::tuple<Packing, std::uint64_t, std::uint64_t>, Handle<Image>> packed_;
};

} // namespace

void read_materials(Conversion& work) {
    // Only those in use: a library may serve many models, and assimp adds a default to each.
    const aiScene& scene = *work.scene;
    MaterialReader reader(work);
    work.materials.resize(scene.mNumMaterials);
    for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) {
        const unsigned index = mesh->mMaterialIndex;
        if (index >= scene.mNumMaterials || work.materials[index]) continue;
        work.materials[index] = Handle<Material>(static_cast<std::uint32_t>(work.contents.materials.size()), 0);
        work.contents.materials.push_back(reader.read(*scene.mMaterials[index]));
    }
}

} // namespace orrery::reading::importer
