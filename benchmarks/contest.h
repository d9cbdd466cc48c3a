#pragma once

#include <benchmark/benchmark.h>
#include <entt/entity/registry.hpp>

#include <string>

namespace orrery::bench {

/// The peers' ids are 64 bits wide, like Orrery's.
enum class PeerEntity : std::uint64_t {};
using PeerRegistry = entt::basic_registry<PeerEntity>;

/// Registers `<name>/<contestant>`, timed by the wall clock.
template <class Function, class... Arguments>
auto* enter(const std::string& name, const char* contestant, Function function, Arguments... arguments) {
    return benchmark::RegisterBenchmark(name + '/' + contestant, function, arguments...)
        ->UseRealTime()
        ->Unit(benchmark::kMicrosecond);
}

/// Every contestant of a case is held against the same expectation, so they agree with each other.
inline void expect(benchmark::State& state, bool correct) {
    if (!correct) state.SkipWithError("the result differs from the expected one");
}

} // namespace orrery::bench
