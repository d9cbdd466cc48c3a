#include "gltf/materials.h"

#include "failure.h"

#include <algorithm>

namespace orrery::reading::gltf {
namespace {

Image read_picture(Context& context, Json json, const std::vector<BufferView>& views) {
    const Json view = json["bufferView"];
    const Json uri = json["uri"];
    Result<std::string_view> bytes = Error{"is missing, and so is bufferView"};
    if (view || uri) bytes = view ? *find_view(views, view).bytes : context.fetch(uri);
    if (!bytes) {
        context.warn(uri, bytes.error().message);
        return {};
    }
    Result<Image> image = context.ledger().decode(*bytes);
    if (image) return *std::move(image);
    context.warn(view ? view : uri, (view ? "the picture" : quote(uri.text())) + ' ' + image.error().message);
    return {};
}

TextureSampler::Wrap read_wrap(Context& context, Json json) {
    switch (json.integer_or(10497)) {
    case 33071: return TextureSampler::Wrap::ClampToEdge;
    case 33648: return TextureSampler::Wrap::MirroredRepeat;
    case 10497: break;
    default: context.warn(json, "is not a wrap mode; the texture repeats");
    }
    return TextureSampler::Wrap::Repeat;
}

/// The filter within a level, and the one between levels.
std::pair<TextureSampler::Filter, std::optional<TextureSampler::Filter>> read_filter(Context& context, Json json) {
    using enum TextureSampler::Filter;
    switch (json.integer_or(9987)) {
    case 9728: return {Nearest, std::nullopt};
    case 9729: return {Linear, std::nullopt};
    case 9984: return {Nearest, Nearest};
    case 9985: return {Linear, Nearest};
    case 9986: return {Nearest, Linear};
    case 9987: break;
    default: context.warn(json, "is not a filter; the linear one is used");
    }
    return {Linear, Linear};
}

TextureSampler read_sampler(Context& context, Json json) {
    const auto [minify, mipmap] = read_filter(context, json["minFilter"]);
    return {.magnify = read_filter(context, json["magFilter"]).first,
            .minify = minify,
            .mipmap = mipmap,
            .wrap_u = read_wrap(context, json["wrapS"]),
            .wrap_v = read_wrap(context, json["wrapT"])};
}

MaterialTexture read_texture_use(const Context& context, Json json, const std::vector<MaterialTexture>& textures) {
    if (!json) return {};
    MaterialTexture texture = textures[json["index"].index(textures.size(), "textures")];

    const Json transform = json["extensions"]["KHR_texture_transform"];
    texture.transform = {.offset = transform["offset"].vector_or(glm::vec2(0)),
                         .rotation = transform["rotation"].number_or(0),
                         .scale = transform["scale"].vector_or(glm::vec2(1))};

    const Json set = transform["texCoord"] ? transform["texCoord"] : json["texCoord"];
    const std::size_t limit = context.limits().attribute_sets;
    if (set.integer_or(0) >= limit) set.fail("is too high: the limit is " + std::to_string(limit) + " sets");
    texture.texcoord = static_cast<std::uint32_t>(set.integer_or(0));
    return texture;
}

AlphaMode read_alpha_mode(Json json) {
    const std::string_view mode = json.text_or("OPAQUE");
    if (mode == "MASK") return AlphaMode::Mask;
    if (mode == "BLEND") return AlphaMode::Blend;
    if (mode != "OPAQUE") json.fail("must be OPAQUE, MASK or BLEND, not " + quote(mode));
    return AlphaMode::Opaque;
}

Material read_material(const Context& context, Json json, const std::vector<MaterialTexture>& textures) {
    const auto texture = [&](Json use) { return read_texture_use(context, use, textures); };
    const Json surface = json["pbrMetallicRoughness"];
    const Material defaults;
    return {.name = read_name(json),
            .base_color = surface["baseColorFactor"].vector_or(defaults.base_color),
            .base_color_texture = texture(surface["baseColorTexture"]),
            .metallic = surface["metallicFactor"].number_or(defaults.metallic),
            .roughness = surface["roughnessFactor"].number_or(defaults.roughness),
            .metallic_roughness_texture = texture(surface["metallicRoughnessTexture"]),
            .normal_scale = json["normalTexture"]["scale"].number_or(defaults.normal_scale),
            .normal_texture = texture(json["normalTexture"]),
            .occlusion_strength = json["occlusionTexture"]["strength"].number_or(defaults.occlusion_strength),
            .occlusion_texture = texture(json["occlusionTexture"]),
            .emissive = json["emissiveFactor"].vector_or(defaults.emissive),
            .emissive_texture = texture(json["emissiveTexture"]),
            .alpha_mode = read_alpha_mode(json["alphaMode"]),
            .alpha_cutoff = json["alphaCutoff"].number_or(defaults.alpha_cutoff),
            .double_sided = json["doubleSided"].flag_or(defaults.double_sided)};
}

} // namespace

std::vector<Image> read_images(Context& context, Json root, const std::vector<BufferView>& views) {
    return context.read_list(root["images"], [&](Json json) {
        Image image = read_picture(context, json, views);
        image.name = read_name(json);
        return image;
    });
}

std::vector<Material> read_materials(Context& context, Json root) {
    const std::size_t image_count = root["images"].size();
    const std::vector<TextureSampler> samplers =
        context.read_list(root["samplers"], [&](Json json) { return read_sampler(context, json); });
    const std::vector<MaterialTexture> textures = context.read_list(root["textures"], [&](Json json) {
        const Json sampler = json["sampler"];
        return MaterialTexture{.image = read_reference<Image>(json["source"], image_count, "images"),
                               .sampler =
                                   sampler ? samplers[sampler.index(samplers.size(), "samplers")] : TextureSampler{}};
    });
    return context.read_list(root["materials"], [&](Json json) { return read_material(context, json, textures); });
}

} // namespace orrery::reading::gltf
