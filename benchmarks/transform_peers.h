#pragma once

// Two ways in which teams write their own hierarchy, behind the interface that transforms.cpp drives.

#include "contest.h"

#include <orrery/core/transform.h>

#include <memory>
#include <vector>

namespace orrery::bench {

// The peers' loops are flattened, or the compiler leaves calls to glm in them.

/// Built in place, which is about twice as fast as multiplying glm's translation, rotation and scale matrices.
inline glm::mat4 local_matrix(const Transform& transform) {
    glm::mat4 matrix = glm::mat4_cast(transform.rotation);
    matrix[0] *= transform.scale.x;
    matrix[1] *= transform.scale.y;
    matrix[2] *= transform.scale.z;
    matrix[3] = glm::vec4(transform.position, 1);
    return matrix;
}

/// An EnTT group sorted by depth, with dirty flags that one pass hands down.
class EnttSorted {
public:
    using Node = PeerEntity;
    static constexpr Node none = entt::null;

    Node spawn(Node parent, const Transform& local) {
        const Node node = registry_.create();
        registry_.emplace<Link>(node, parent, parent == none ? 0 : registry_.get<Link>(parent).depth + 1, pass_);
        registry_.emplace<Transform>(node, local);
        registry_.emplace<glm::mat4>(node, 1.0F);
        sorted_ = false;
        return node;
    }

    void lift(Node node, float height) {
        auto [link, local] = group_.get<Link, Transform>(node);
        local.position.y = height;
        link.dirty_in = pass_;
    }

    void lift_all(float height) {
        for (Transform& local : *group_.storage<Transform>()) local.position.y = height;
        all_dirty_ = true;
    }

    [[gnu::flatten]] void propagate() {
        if (!std::exchange(sorted_, true)) {
            group_.sort<Link>([](const Link& first, const Link& second) {
                return std::tie(first.depth, first.parent) < std::tie(second.depth, second.parent);
            });
        }
        const auto& links = *group_.storage<Link>();
        const auto& worlds = *group_.storage<glm::mat4>();
        group_.each([&](Link& link, const Transform& local, glm::mat4& world) {
            if (!all_dirty_) {
                if (link.parent != none && links.get(link.parent).dirty_in == pass_) link.dirty_in = pass_;
                if (link.dirty_in != pass_) return;
            }
            world = link.parent == none ? local_matrix(local) : worlds.get(link.parent) * local_matrix(local);
        });
        all_dirty_ = false;
        ++pass_;
    }

    glm::mat4 world(Node node) const { return registry_.get<glm::mat4>(node); }

private:
    struct Link {
        Node parent;
        std::uint32_t depth;
        std::uint32_t dirty_in; ///< A pass number, so that no flag needs clearing.
    };

    PeerRegistry registry_;
    decltype(registry_.group<Link, Transform, glm::mat4>()) group_ = registry_.group<Link, Transform, glm::mat4>();
    std::uint32_t pass_ = 1;
    bool sorted_ = false;
    bool all_dirty_ = false;
};

/// Heap nodes that own their children, updated recursively from a list of the dirty ones.
class PointerGraph {
    struct Object {
        Transform local;
        glm::mat4 world{1};
        Object* parent = nullptr;
        std::vector<std::unique_ptr<Object>> children;
        std::size_t position = 0; ///< Among its parent's children.
        bool dirty = false;
    };

public:
    using Node = Object*;
    static constexpr Object* none = nullptr;

    Node spawn(Node parent, const Transform& local) { return attach(std::make_unique<Object>(Object{local}), parent); }

    /// Call it on a subtree without dirty nodes.
    void destroy(Node node) { detach(node); }
    void set_parent(Node node, Node parent) { attach(detach(node), parent); }

    void lift(Node node, float height) {
        node->local.position.y = height;
        mark(node);
    }

    /// Folded into the update, which saves this layout a second walk.
    void lift_all(float height) { height_of_all_ = height; }

    void propagate() {
        if (height_of_all_) {
            for (const auto& root : top_.children) update<true>(*root);
        }
        for (Object* node : dirty_) {
            if (!node->dirty) continue;
            // Start from the highest dirty ancestor, so that nothing is computed twice.
            for (Object* above = node->parent; above; above = above->parent) node = above->dirty ? above : node;
            update<false>(*node);
        }
        dirty_.clear();
        height_of_all_.reset();
    }

    glm::mat4 world(Node node) const { return node->world; }

private:
    Node attach(std::unique_ptr<Object> node, Node parent) {
        auto& siblings = (parent ? *parent : top_).children;
        node->parent = parent;
        node->position = siblings.size();
        mark(node.get());
        return siblings.emplace_back(std::move(node)).get();
    }

    std::unique_ptr<Object> detach(Node node) {
        auto& siblings = (node->parent ? *node->parent : top_).children;
        siblings.back()->position = node->position;
        std::swap(siblings[node->position], siblings.back());
        std::unique_ptr<Object> detached = std::move(siblings.back());
        siblings.pop_back();
        return detached;
    }

    void mark(Node node) {
        if (!std::exchange(node->dirty, true)) dirty_.push_back(node);
    }

    template <bool Lift>
    [[gnu::flatten]] void update(Object& node) {
        if constexpr (Lift) node.local.position.y = *height_of_all_;
        node.world = node.parent ? node.parent->world * local_matrix(node.local) : local_matrix(node.local);
        node.dirty = false;
        for (const auto& child : node.children) update<Lift>(*child);
    }

    Object top_;
    std::vector<Object*> dirty_;
    std::optional<float> height_of_all_;
};

} // namespace orrery::bench
