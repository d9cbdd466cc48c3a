// Local transforms to world matrices, on one thread. The timed part has both the changes and the propagation.

#include "cases.h"
#include "transform_peers.h"

#include <orrery/core/random.h>
#include <orrery/world/world.h>

#include <cstring>

namespace orrery::bench {
namespace {

class InOrrery {
public:
    using Node = Entity;
    static constexpr Node none{};

    Node spawn(Node parent, const Transform& local) {
        return parent ? world_.spawn_child(parent, local) : world_.spawn(local);
    }
    void destroy(Node node) { world_.destroy(node); }
    void set_parent(Node node, Node parent) { (void)world_.set_parent(node, parent); }
    void lift(Node node, float height) { transforms_.edit(node)->position.y = height; }
    void lift_all(float height) {
        world_.query<Transform>().each([height](Transform& local) { local.position.y = height; });
    }
    void propagate() { world_.propagate(); }
    glm::mat4 world(Node node) const { return world_.get<WorldTransform>(node)->matrix(); }

private:
    World world_;
    Lookup<Transform> transforms_ = world_.lookup<Transform>(); // As a system gets it.
};

/// The same scene in plain arrays, computed from scratch when asked: what every contestant must arrive at.
class Reference {
public:
    using Node = std::uint32_t;
    static constexpr Node none = ~Node{0};

    Node spawn(Node parent, const Transform& local) {
        nodes_.emplace_back(parent, local);
        return static_cast<Node>(nodes_.size() - 1);
    }
    void destroy(Node /*node*/) {}
    void set_parent(Node node, Node parent) { nodes_[node].first = parent; }
    void lift(Node node, float height) { nodes_[node].second.position.y = height; }
    void lift_all(float height) {
        for (auto& [parent, local] : nodes_) local.position.y = height;
    }
    void propagate() {}
    glm::mat4 world(Node node) const {
        glm::dmat4 matrix(1);
        for (; node != none; node = nodes_[node].first) matrix = glm::dmat4(local_matrix(nodes_[node].second)) * matrix;
        return matrix;
    }

private:
    std::vector<std::pair<Node, Transform>> nodes_;
};

enum class Shape : std::uint8_t {
    Forest, ///< Trees of 64, in which each node's parent is a random earlier one.
    Wide,   ///< Roots with 999 children.
    Deep,   ///< Chains of 1,000.
};

enum class Change : std::uint8_t { All, Sparse, Churn };

struct Case {
    Shape shape;
    Change change;
    std::uint32_t nodes;
};

/// Plays a case on a contestant. The same seed gives every contestant the same scene and the same changes.
template <class Contestant>
class Play {
public:
    explicit Play(const Case& work)
        : work_(work),
          tree_size_(work.shape == Shape::Forest ? 64 : 1000),
          trees_(work.nodes / tree_size_),
          nodes_(std::size_t{trees_} * tree_size_) {
        for (Transform& local : locals_) {
            local.position = {random_.between(-1, 1), random_.between(-1, 1), random_.between(-1, 1)};
            local.rotation = glm::quat(glm::vec3{random_.unit(), random_.unit(), random_.unit()});
            local.scale = glm::vec3(random_.between(0.99F, 1.01F));
        }
        for (std::uint32_t tree = 0; tree < trees_; ++tree) spawn_tree(tree);
        if (work.change == Change::Sparse) picks_.resize(nodes_.size() / 100 * 300);
        for (auto& pick : picks_) pick = nodes_[random_.below(static_cast<std::uint32_t>(nodes_.size()))];
        contestant_.propagate();
    }

    void tick() {
        const float height = random_.unit();
        if (work_.change == Change::All) contestant_.lift_all(height);
        if (work_.change == Change::Sparse) {
            for (std::size_t write = 0; write < nodes_.size() / 100; ++write)
                contestant_.lift(picks_[next_pick_++], height);
            next_pick_ %= picks_.size();
        }
        if constexpr (requires { contestant_.destroy(nodes_[0]); }) {
            if (work_.change == Change::Churn) churn();
        }
        contestant_.propagate();
    }

    std::size_t size() const { return nodes_.size(); }
    glm::mat4 world(std::size_t index) const { return contestant_.world(nodes_[index]); }

private:
    void spawn_tree(std::uint32_t tree) {
        auto* const nodes = &nodes_[std::size_t{tree} * tree_size_];
        for (std::uint32_t index = 0; index < tree_size_; ++index) {
            const std::uint32_t parent = work_.shape == Shape::Forest ? random_.below(index)
                                         : work_.shape == Shape::Wide ? 0
                                                                      : index - 1;
            nodes[index] =
                contestant_.spawn(index == 0 ? Contestant::none : nodes[parent], locals_[random_.below(256)]);
        }
    }

    /// Odd trees are replaced and moved; even ones stay, and carry those that are moved.
    void churn() {
        const std::uint32_t pairs = trees_ / 2;
        const std::uint32_t changed = (trees_ + 50) / 100;
        const auto root_of = [&](std::uint32_t tree) { return nodes_[std::size_t{tree} * tree_size_]; };
        for (std::uint32_t count = 0; count < changed; ++count) {
            const std::uint32_t tree = 2 * (count * (pairs / changed) + random_.below(pairs / changed)) + 1;
            contestant_.destroy(root_of(tree));
            spawn_tree(tree);
        }
        for (std::uint32_t count = 0; count < changed; ++count) {
            const auto moved = root_of(2 * random_.below(pairs) + 1);
            const std::size_t carrier = 2 * std::size_t{random_.below(pairs)};
            contestant_.set_parent(moved, nodes_[carrier * tree_size_ + random_.below(tree_size_)]);
        }
    }

    Case work_;
    std::uint32_t tree_size_;
    std::uint32_t trees_;
    RandomStream random_{1};
    std::array<Transform, 256> locals_;
    Contestant contestant_;
    std::vector<typename Contestant::Node> nodes_;
    // The nodes that 300 sparse ticks write, drawn beforehand so that choosing them is not what is timed.
    std::vector<typename Contestant::Node> picks_;
    std::size_t next_pick_ = 0;
};

template <class Contestant>
void run(benchmark::State& state, const Case& work) {
    Play<Contestant> play(work);
    for ([[maybe_unused]] auto iteration : state) play.tick();

    Play<Reference> reference(work);
    for (benchmark::IterationCount tick = 0; tick < state.iterations(); ++tick) reference.tick();
    bool correct = true;
    for (std::size_t index = 0; index < play.size(); index += 97) {
        const glm::mat4 expected = reference.world(index);
        const glm::mat4 error = play.world(index) - expected;
        for (int column = 0; column < 4; ++column) {
            correct &= glm::length(error[column]) <= 1e-3F * std::max(1.0F, glm::length(expected[column]));
        }
    }
    expect(state, correct);
}

/// Moves as many bytes as the work must. For each node, the change reads and writes a Transform (40 + 40), and
/// propagation reads it and a parent's index (44) and writes a matrix (48): 172 bytes, which is a copy of 86.
void run_memcpy(benchmark::State& state, const Case& work) {
    const std::size_t size =
        std::size_t{work.nodes} * (3 * sizeof(Transform) + sizeof(std::uint32_t) + sizeof(Affine)) / 2;
    const detail::AlignedVector<char> source(size, 1);
    detail::AlignedVector<char> target(size);
    for ([[maybe_unused]] auto iteration : state) {
        std::memcpy(target.data(), source.data(), size);
        benchmark::ClobberMemory();
    }
    expect(state, source == target);
}

} // namespace

void add_transforms() {
    const std::pair<const char*, Case> cases[] = {
        {"transform_forest_all_100k", {Shape::Forest, Change::All, 100'000}},
        {"transform_wide_all_100k", {Shape::Wide, Change::All, 100'000}},
        {"transform_deep_all_100k", {Shape::Deep, Change::All, 100'000}},
        {"transform_forest_all_1m", {Shape::Forest, Change::All, 1'000'000}},
        {"transform_forest_sparse_100k", {Shape::Forest, Change::Sparse, 100'000}},
        {"transform_forest_churn_100k", {Shape::Forest, Change::Churn, 100'000}},
    };
    for (const auto& [name, work] : cases) {
        enter(name, "orrery", run<InOrrery>, work);
        if (work.nodes > 100'000) {
            enter(name, "memcpy", run_memcpy, work);
            continue;
        }
        enter(name, "pointer_graph", run<PointerGraph>, work);
        if (work.change != Change::Churn) enter(name, "entt_sorted", run<EnttSorted>, work);
    }
}

} // namespace orrery::bench
