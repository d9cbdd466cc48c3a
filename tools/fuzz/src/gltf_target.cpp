// One part is a model's file as it is. Two are the JSON and the buffer of a GLB.

#include "content.h"
#include "targets.h"

#include <orrery/animation/animation.h>

#include <algorithm>

namespace orrery::fuzz {
namespace {

/// The renderer indexes these arrays without a check.
void check_mesh(const Assets& assets, const Mesh& mesh) {
    for (const Primitive& primitive : mesh.primitives) {
        const std::size_t count = primitive.positions.size();
        const auto fits = [&](const auto& array) { return array.empty() || array.size() == count; };
        const auto all_fit = [&](const auto& sets) { return std::ranges::all_of(sets, fits); };
        require(fits(primitive.normals) && fits(primitive.tangents) && all_fit(primitive.texcoords) &&
                    all_fit(primitive.colors) && all_fit(primitive.joints) && all_fit(primitive.weights),
                "each attribute has an element for each vertex");
        require(primitive.joints.size() == primitive.weights.size(), "each set of joints has weights");
        require(std::ranges::all_of(primitive.indices, [&](std::uint32_t index) { return index < count; }),
                "each index names a vertex");
        require(primitive.targets.size() <= mesh.morph_weights.size(), "each morph target has a weight");
        for (const MorphTarget& target : primitive.targets) {
            require(fits(target.positions) && fits(target.normals) && fits(target.tangents) &&
                        all_fit(target.texcoords) && all_fit(target.colors),
                    "a morph target has an element for each vertex");
        }
        require(!primitive.material || assets.get(primitive.material), "a material is in the store");
    }
}

void check_clip(const Model& model, const Clip& clip) {
    for (const ClipTrack& track : clip.tracks) {
        require(track.node < model.nodes.size(), "a track names a node");
        for (const float share : {-1.0F, 0.3F, 1.0F}) {
            Transform pose;
            std::array<float, 4> weights{};
            track.sample(share * clip.duration, pose);
            track.sample_weights(share * clip.duration, weights);
            require(!any(isnan(pose.position)) && !any(isnan(pose.scale)) && length(pose.rotation) < 1.1F &&
                        std::ranges::none_of(weights, [](float weight) { return std::isnan(weight); }),
                    "a clip gives numbers");
        }
    }
}

class GltfTarget final : public Target {
public:
    explicit GltfTarget(fs::path folder) : folder_(std::move(folder)) { put_file(folder_ / "data.bin", figure()[1]); }

    std::vector<std::string> seeds() override {
        const Parts model = figure();
        std::string alone = model[0];
        alone.insert(alone.find(R"("byteLength": 248)"), R"("uri": "data.bin", )");
        return {join(model), alone, wrap_glb(model[0], model[1])};
    }

    bool run(std::string_view input) override {
        const Parts parts = split(input);
        put_file(folder_ / name, parts.size() == 1 ? parts[0] : wrap_glb(parts[0], parts[1]));

        // A count in a file may claim this much, and the default would make each such input slow.
        constexpr ModelLimits limits{.decoded_base_bytes = 1 << 20};
        Assets assets(folder_);
        const Result<Handle<Model>> loaded = assets.load_model(name, limits);
        if (!loaded) {
            require(loaded.error().message.find(name) != std::string::npos, "an error names its file");
            require(assets.size() == 0, "a failed load adds nothing to the store");
            return false;
        }
        const Model& model = *assets.get(*loaded);
        for (const Handle<Mesh> mesh : model.meshes) check_mesh(assets, *assets.get(mesh));
        for (const Handle<Clip> clip : model.clips) check_clip(model, *assets.get(clip));
        play();
        return true;
    }

private:
    static constexpr std::string_view name = "model.gltf";

    void play() const {
        Game game(folder_);
        const Handle<Model> model = must(game.assets().load<Model>(name));
        const Entity instance = must(spawn_model(game.world, model));
        for (const Handle<Clip> clip : game.assets().get(model)->clips) {
            must(play_animation(game.world, instance, clip));
            require(game.tick(), "a model that has loaded can be played");
        }
        game.check_save(Form::Binary);
    }

    fs::path folder_;
};

} // namespace

std::unique_ptr<Target> make_gltf_target(const fs::path& folder) {
    return std::make_unique<GltfTarget>(folder);
}

} // namespace orrery::fuzz
