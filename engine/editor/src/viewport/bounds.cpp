#include "bounds.h"

#include "lens.h"
#include "surface.h"

#include <glm/matrix.hpp>

namespace orrery::editor::viewport {
namespace {

/// Grows boxes around meshes.
class Encloser {
public:
    explicit Encloser(World& world) : world_(world), surface_(world), places_(world.lookup<const WorldTransform>()) {}

    Box subtree(Entity top, const Affine* frame) {
        Box box;
        open_.push_back(top);
        walk_down(world_, open_, [&](Entity entity) {
            if (surface_.take(entity)) add_taken(box, frame);
            return true;
        });
        return box;
    }

    Box subtrees(std::span<const Entity> tops) {
        Box all;
        for (const Entity top : tops) {
            const Box box = subtree(top, nullptr);
            const WorldTransform* const place = box.empty() ? places_.get(top) : nullptr;
            if (place && is_finite(place->position())) all.enclose(place->position());
            all.enclose(box);
        }
        return all;
    }

    Box drawn() {
        Box box;
        surface_.each_drawn([&](Entity) { add_taken(box, nullptr); });
        return box;
    }

private:
    void add_taken(Box& box, const Affine* frame) {
        if (!surface_.skinned() || skinned_vertices_ > 100'000) {
            for (std::size_t copy = 0; copy < surface_.copies(); ++copy) box.enclose(surface_.bounds(copy, frame));
            return;
        }
        for (const Primitive& primitive : surface_.mesh().primitives) {
            skinned_vertices_ += primitive.positions.size();
            for (const glm::vec3 vertex : surface_.vertices(primitive, 0)) {
                if (is_finite(vertex)) box.enclose(frame ? frame->transform_point(vertex) : vertex);
            }
        }
    }

    World& world_;
    Surface surface_;
    Lookup<const WorldTransform> places_;
    std::vector<Entity> open_;
    std::size_t skinned_vertices_ = 0; // So far. A crowd of characters has to do with loose boxes.
};

std::optional<Affine> into_space_of(const World& world, Entity entity) {
    const auto* const place = world.get<WorldTransform>(entity);
    if (!place) return std::nullopt;
    const glm::dmat4 matrix(place->matrix());
    const double volume = glm::length(matrix[0]) * glm::length(matrix[1]) * glm::length(matrix[2]);
    if (!is_finite(place->position()) || !(std::abs(glm::determinant(matrix)) > 1e-6 * volume)) return std::nullopt;
    return Affine::from(glm::inverse(matrix));
}

} // namespace

Box box_around(World& world, std::span<const Entity> tops) {
    return Encloser(world).subtrees(tops);
}

Box box_around_all(World& world) {
    Box box = Encloser(world).drawn();
    if (!box.empty()) return box;
    world.query<const WorldTransform>().each([&](const WorldTransform& place) {
        if (is_finite(place.position())) box.enclose(place.position());
    });
    return box;
}

std::vector<Outline> outlines_of(World& world, std::span<const Entity> tops) {
    Encloser encloser(world);
    std::vector<Outline> outlines;
    if (tops.size() > most_outlines) {
        const std::optional<Affine> into = into_space_of(world, tops.front());
        outlines.push_back({into ? tops.front() : Entity{}, into.value_or(Affine{}), encloser.subtrees(tops)});
    } else {
        for (const Entity top : tops) {
            const std::optional<Affine> into = into_space_of(world, top);
            outlines.push_back({into ? top : Entity{}, {}, encloser.subtree(top, into ? &*into : nullptr)});
        }
    }
    std::erase_if(outlines, [](const Outline& outline) { return outline.box.empty(); });
    return outlines;
}

} // namespace orrery::editor::viewport
