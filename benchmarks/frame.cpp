// A whole tick on two threads: every node of a forest moves, the matrices are propagated, 10,000 events are sent and
// read, and a snapshot with the poses of this tick and the last is published.

#include "cases.h"
#include "contest.h"
#include "transform_peers.h"

#include <orrery/core/random.h>
#include <orrery/platform/worker_pool.h>
#include <orrery/scene/detail/publisher.h>
#include <orrery/schedule/schedule.h>

#include <entt/signal/dispatcher.hpp>
#include <taskflow/taskflow.hpp>

#include <mutex>

namespace orrery::bench {
namespace {

constexpr std::uint32_t node_count = 100'000;
constexpr std::uint32_t tree_size = 64;
constexpr std::uint32_t event_count = 10'000;
constexpr std::uint32_t no_parent = ~0U;
constexpr float step = 1.0F / 64;

struct Velocity {
    glm::vec3 value;
};

/// On every tenth node, which sends one event a tick.
struct Beacon {
    std::uint64_t number;
};

struct Ping {
    std::uint64_t sender;
    std::uint64_t number;
};

struct Tally {
    void add(const Ping& ping) { sum += ping.number; }

    std::uint64_t sum = 0;
};

struct Node {
    std::uint32_t parent; ///< An earlier node.
    Transform local;
    Velocity velocity;
};

std::vector<Node> forest() {
    RandomStream random(1);
    std::vector<Node> nodes;
    nodes.reserve(node_count);
    for (std::uint32_t index = 0; index < node_count; ++index) {
        const std::uint32_t place = index % tree_size;
        const auto number = [&] { return static_cast<float>(random.below(9)) - 4; };
        const Transform local{.position = {number(), number(), number()},
                              .rotation = glm::angleAxis(number(), glm::vec3(0.6F, 0.8F, 0))};
        nodes.push_back(
            {place == 0 ? no_parent : index - place + random.below(place), local, {{number(), number(), number()}}});
    }
    return nodes;
}

class OrreryFrame {
public:
    explicit OrreryFrame(const std::vector<Node>& nodes) {
        for (const Node& node : nodes) {
            entities_.push_back(node.parent == no_parent
                                    ? world_.spawn(node.local, node.velocity)
                                    : world_.spawn_child(entities_[node.parent], node.local, node.velocity));
        }
        for (std::size_t number = 0; number < event_count; ++number) world_.add(entities_[number * 10], Beacon{number});
        world_.set_resource(Tally{});
        publisher_.include(schedule_.events());

        const auto move = [](Query<Transform, const Velocity> all) {
            all.each([](Transform& local, const Velocity& velocity) { local.position += velocity.value * step; });
        };
        schedule_.add_system("move", move).parallel();
        schedule_.add_system("ping", [](Query<const Beacon> beacons, Writer<Ping> pings) {
            beacons.each([pings](Entity entity, Beacon beacon) { pings.send({entity.bits(), beacon.number}); });
        });
        schedule_.add_system("count", [](Reader<Ping> pings, Tally& tally) {
            for (const Ping& ping : pings) tally.add(ping);
        });
        const auto publish = [this](World&, WorkerPool& workers, const Time& time) {
            publisher_.publish(time.tick, &workers);
        };
        schedule_.add_system("publish", publish).in(Phase::Publish);
    }

    bool tick() { return static_cast<bool>(schedule_.tick(*workers_)); }
    std::uint64_t sum() const { return world_.resource<Tally>().sum; }

    std::array<Affine, 2> pose(std::uint32_t node) {
        const SnapshotLease snapshot = exchange_.lease();
        const std::optional<SnapshotPose> found = snapshot->poses().get(entities_[node]);
        return found ? std::array{found->previous, found->current} : std::array<Affine, 2>{};
    }

private:
    World world_;
    Schedule schedule_{world_};
    SnapshotExchange exchange_;
    detail::SnapshotPublisher publisher_{world_, exchange_};
    std::unique_ptr<WorkerPool> workers_ = *WorkerPool::create(2);
    std::vector<Entity> entities_;
};

/// The pools are in order of spawning, so whole trees can be shared out with parents first. Each task moves its trees,
/// and then propagates and publishes them in one pass, while they are in the cache. It keeps no dirty flags, since
/// everything moves.
class EnttFrame {
public:
    explicit EnttFrame(const std::vector<Node>& nodes) {
        for (const Node& node : nodes) {
            const PeerEntity entity = entities_.emplace_back(registry_.create());
            registry_.emplace<Link>(entity, node.parent == no_parent ? PeerEntity{entt::null} : entities_[node.parent]);
            registry_.emplace<Transform>(entity, node.local);
            registry_.emplace<Velocity>(entity, node.velocity);
            registry_.emplace<glm::mat4>(entity, 1.0F);
        }
        for (std::size_t number = 0; number < event_count; ++number)
            registry_.emplace<Beacon>(entities_[number * 10], number);
        for (std::vector<Published>& slot : slots_) slot.resize(node_count);
        dispatcher_.sink<Ping>().connect<&Tally::add>(tally_);

        flow_.emplace([this, beacons = registry_.view<const Beacon>()] {
            beacons.each([&](PeerEntity entity, Beacon beacon) {
                dispatcher_.enqueue(Ping{entt::to_integral(entity), beacon.number});
            });
            dispatcher_.update<Ping>();
        });
        constexpr std::uint32_t share = 32 * tree_size;
        for (std::uint32_t first = 0; first < node_count; first += share)
            flow_.emplace([this, first] { update(first, std::min(first + share, node_count)); });
    }

    bool tick() {
        executor_.run(flow_).wait();
        const std::scoped_lock lock(mutex_);
        newest_ = (newest_ + 1) % slots_.size();
        return true;
    }

    std::uint64_t sum() const { return tally_.sum; }

    std::array<Affine, 2> pose(std::uint32_t node) {
        const Published& published = slots_[newest_][node];
        return published.entity == entities_[node] ? published.pose : std::array<Affine, 2>{};
    }

private:
    struct Link {
        PeerEntity parent;
    };

    struct Published {
        std::array<Affine, 2> pose;
        PeerEntity entity{};
    };

    static Affine to_affine(const glm::mat4& matrix) {
        const glm::mat4 rows = glm::transpose(matrix);
        return {{rows[0], rows[1], rows[2]}};
    }

    [[gnu::flatten]] void update(std::uint32_t first, std::uint32_t end) {
        // EnTT iterates from the last to the first, so its reverse iterators give the order of spawning.
        const auto owners = group_.storage<Link>()->data();
        const auto links = group_.storage<Link>()->rbegin();
        const auto locals = group_.storage<Transform>()->rbegin();
        const auto velocities = group_.storage<Velocity>()->rbegin();
        auto& worlds = *group_.storage<glm::mat4>();
        const auto own_worlds = worlds.rbegin();
        Published* const slot = slots_[(newest_ + 1) % slots_.size()].data();
        for (std::uint32_t row = first; row < end; ++row) locals[row].position += velocities[row].value * step;
        for (std::uint32_t row = first; row < end; ++row) {
            const PeerEntity parent = links[row].parent;
            const glm::mat4 local = local_matrix(locals[row]);
            const glm::mat4 now = parent == entt::null ? local : worlds.get(parent) * local;
            slot[row] = {{to_affine(std::exchange(own_worlds[row], now)), to_affine(now)}, owners[row]};
        }
    }

    PeerRegistry registry_;
    decltype(registry_.group<Link, Transform, Velocity, glm::mat4>()) group_ =
        registry_.group<Link, Transform, Velocity, glm::mat4>();
    std::vector<PeerEntity> entities_;
    entt::dispatcher dispatcher_;
    Tally tally_;
    std::array<std::vector<Published>, 3> slots_;
    std::mutex mutex_; // What a reader would take.
    std::size_t newest_ = 0;
    tf::Taskflow flow_;
    tf::Executor executor_{2};
};

/// Whether `matrix` is the node's after so many ticks. Positions move in steps that a float holds exactly.
bool is_after(const Affine& matrix, const std::vector<Node>& nodes, std::uint32_t node, std::uint64_t ticks) {
    glm::dmat4 expected(1);
    for (; node != no_parent; node = nodes[node].parent) {
        Transform local = nodes[node].local;
        local.position += nodes[node].velocity.value * (step * static_cast<float>(ticks));
        expected = glm::dmat4(local_matrix(local)) * expected;
    }
    const glm::dmat4 error = glm::dmat4(matrix.matrix()) - expected;
    const double allowed = 1e-3 + 1e-4 * static_cast<double>(ticks) * step; // Rounding grows with the distance.
    return glm::length(error[0]) + glm::length(error[1]) + glm::length(error[2]) + glm::length(error[3]) < allowed;
}

template <class Frame>
void run_frames(benchmark::State& state) {
    const std::vector<Node> nodes = forest();
    Frame frame(nodes);
    bool correct = true;
    std::uint64_t ticks = 0;
    for (; ticks < 4; ++ticks) correct &= frame.tick(); // So that every slot has been written.
    for ([[maybe_unused]] auto iteration : state) correct &= frame.tick(), ++ticks;

    correct &= frame.sum() == ticks * event_count * (event_count - 1) / 2;
    for (std::uint32_t node = 0; node < node_count; node += 7) {
        const auto [previous, current] = frame.pose(node);
        correct &= is_after(previous, nodes, node, ticks - 1) && is_after(current, nodes, node, ticks);
    }
    expect(state, correct);
}

} // namespace

void add_frame() {
    enter("frame_100k", "orrery", run_frames<OrreryFrame>);
    enter("frame_100k", "entt_stack", run_frames<EnttFrame>);
}

} // namespace orrery::bench
