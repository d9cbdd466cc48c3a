#pragma once

#include <orrery/core/entity.h>
#include <orrery/reflect/annotate.h>

#include <items.h>

#include <limits>
#include <map>
#include <numbers>
#include <vector>

#define HIGHEST_LEVEL (50 + 10)
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_COUNTER(Counter)                                                                                        \
    struct ORRERY_REFLECT() Counter {                                                                                  \
        ORRERY_FIELD(1, min = -1) int count;                                                                           \
    }
// NOLINTEND(bugprone-macro-parentheses)

namespace game {
inline namespace v2 {

constexpr float half_turn = std::numbers::pi_v<float>;

struct ORRERY_REFLECT(version = 2, tier = Rare) Health {
    ORRERY_FIELD(1, min = 0, max = 100) float points = 100;
    ORRERY_FIELD(7, read_only) orrery::Entity attacker;
    ORRERY_FIELD(3, transient) float flash = 0;
    ORRERY_SKIP std::map<int, int>* cache = nullptr;
    ORRERY_SKIP unsigned dirty : 1 = 0;
};
struct Health;

} // namespace v2

class ORRERY_REFLECT(id = 0xFFFF'FFFF'FFFF'FFF0, version = latest, tier = orrery::SnapshotTier::Frequent) Aim final {
public:
    Aim() : angle(1) {}

    ORRERY_FIELD(1, min = -half_turn, max = 2 * half_turn) float angle;
    ORRERY_FIELD(first_id + 1, min = 0.1, max = std::numeric_limits<double>::infinity(), transient = false,
                 read_only = latest > 1)
    double range = 1;
    alignas(16) ORRERY_FIELD(3, max = HIGHEST_LEVEL) int level = 0;

private:
    static constexpr int first_id = 1;
    static constexpr int latest = 3;
    ORRERY_SKIP [[maybe_unused]] int scratch_ = 0;
};

struct ORRERY_REFLECT(id = "game.Monster") Creature {};

struct Living {
    ORRERY_FIELD(1) int age = 0;
};

template <class Amount>
struct Fed : Living {
    ORRERY_FIELD(2) Amount food = 0;
};

struct Tame {};

struct ORRERY_REFLECT() Pet : Tame, Fed<double> {
    ORRERY_FIELD(3) bool asleep = false;
};

struct Slot;

struct ORRERY_REFLECT() Bag {
    enum ORRERY_REFLECT() Size { Small, Large = -5 };

    ORRERY_FIELD(1) std::vector<Slot> slots;
    ORRERY_FIELD(2) Size size = Small;
};

struct ORRERY_REFLECT() Slot {
    ORRERY_FIELD(1) items::Potion potion;
};

DEFINE_COUNTER(Kills);
DEFINE_COUNTER(Deaths);

} // namespace game
