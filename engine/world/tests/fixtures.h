#pragma once

#include <orrery/world/commands.h>
#include <orrery/world/watch.h>

#include <gmock/gmock.h>

namespace orrery {

template <class T>
void PrintTo(Handle<T> handle, std::ostream* stream) {
    *stream << to_string(handle);
}

namespace fixtures {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

struct Health {
    int points = 0;
};

struct Speed {
    int value = 0;
};

struct Frozen {};

struct Follows {
    Entity leader;
};

/// Move-only, and counts its end in an int that outlives it.
struct Payload {
    struct Count {
        void operator()(int* ends) const { ++*ends; }
    };

    explicit Payload(int& ends) : counter(&ends) {}

    std::unique_ptr<int, Count> counter;
};

template <class... Terms>
std::vector<Entity> matches(const Query<Terms...>& query) {
    std::vector<Entity> found;
    query.each([&](Entity entity, auto&&...) { found.push_back(entity); });
    return found;
}

inline std::vector<Entity> children_of(const World& world, Entity parent) {
    return {world.children(parent).begin(), world.children(parent).end()};
}

} // namespace fixtures
} // namespace orrery
