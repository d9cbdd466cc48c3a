#pragma once

// Turns a function into a Callable. To add a kind of parameter, specialise `Parameter`: `declare` runs once, states
// the access and returns what `fetch` needs to make the argument of each call.

#include <orrery/schedule/detail/callable.h>
#include <orrery/world/watch.h>

#include <functional>
#include <tuple>

namespace orrery::detail {

template <class T>
struct Parameter {};

template <class... Terms>
struct Parameter<Query<Terms...>> {
    static Signature::QueryTerms declare(Signature& signature, Services& services) {
        return signature.add_query(std::array{WorldAccess::term<Terms>(services.world)...});
    }
    static Query<Terms...> fetch(Signature::QueryTerms query, const Call& call) {
        std::array<Term, sizeof...(Terms)> terms;
        std::copy_n(query.terms, terms.size(), terms.begin());
        return {terms, query.first ? call.rows : RowRange{}, nullptr};
    }
};

template <class T>
struct Parameter<Lookup<T>> {
    static Pool* declare(Signature& signature, Services& services) {
        signature.accesses.push_back({type_key<T>, !std::is_const_v<T>, false});
        return &WorldAccess::pool<T>(services.world);
    }
    static Lookup<T> fetch(Pool* pool, const Call& /*call*/) { return Lookup<T>(*pool); }
};

template <class T>
struct Parameter<Removed<T>> {
    static const Tracker* declare(Signature& signature, Services& services) {
        return signature.add_removals(WorldAccess::pool<T>(services.world));
    }
    static Removed<T> fetch(const Tracker* tracker, const Call& /*call*/) { return {tracker->removed()}; }
};

template <class T>
struct Parameter<Reader<T>> {
    static const EventCursor* declare(Signature& signature, Services& services) {
        return signature.add_reader(services.saved_events.enrol<T>());
    }
    static Reader<T> fetch(const EventCursor* cursor, const Call& /*call*/) { return Reader<T>(cursor->shown()); }
};

template <class T>
struct Parameter<Writer<T>> {
    static std::size_t declare(Signature& signature, Services& services) {
        return signature.add_writer(services.saved_events.enrol<T>());
    }
    static Writer<T> fetch(std::size_t output, const Call& call) { return Writer<T>(*call.outboxes[output]); }
};

template <class Event, class... Terms>
struct Parameter<Inbox<Event, Terms...>> {
    static const Router* declare(Signature& signature, Services& services) {
        const std::array<Term, sizeof...(Terms)> terms{WorldAccess::term<Terms>(services.world)...};
        return signature.add_inbox(services.world, services.saved_events.enrol<Event>(), target_of<Event>, terms);
    }
    static Inbox<Event, Terms...> fetch(const Router* router, const Call& call) { return {*router, call.shard}; }
};

/// For parameters that come from the call alone. `Flag`, if given, is set in the signature.
template <bool Signature::* Flag = nullptr>
struct FromCall {
    static bool declare([[maybe_unused]] Signature& signature, Services& /*services*/) {
        if constexpr (Flag != nullptr) signature.*Flag = true;
        return true;
    }
};

template <class T>
struct BesideWorld {
    static bool declare(Signature& signature, Services& /*services*/) {
        signature.needs_world = type_key<T>;
        return true;
    }
};

// clang-format off
template <> struct Parameter<Time> : FromCall<> {
    static const Time& fetch(bool, const Call& call) { return call.time; }
};
template <> struct Parameter<Random> : FromCall<> {
    static Random fetch(bool, const Call& call) { return Random(call.random); }
};
template <> struct Parameter<Entities> : FromCall<> {
    static Entities fetch(bool, const Call& call) { return Entities(call.services.world); }
};
template <> struct Parameter<WorkerPool> : BesideWorld<WorkerPool> {
    static WorkerPool& fetch(bool, const Call& call) { return call.workers; }
};
template <> struct Parameter<Commands> : FromCall<&Signature::takes_commands> {
    static Commands fetch(bool, const Call& call) { return Commands(call.commands); }
};
template <> struct Parameter<World> : FromCall<&Signature::takes_world> {
    static World& fetch(bool, const Call& call) { return call.services.world; }
};
template <> struct Parameter<Tasks> : FromCall<&Signature::takes_commands> {
    static Tasks fetch(bool, const Call& call) { return {Commands(call.commands), AsyncWorld(call.services.tasks)}; }
};
template <> struct Parameter<Alerts> : FromCall<> {
    static Alerts& fetch(bool, const Call& call) {
        return call.services.tasks.repeating() ? call.services.muted_alerts : call.services.alerts;
    }
};
template <> struct Parameter<Events> : BesideWorld<Events> {
    static Events& fetch(bool, const Call& call) { return call.services.events; }
};
template <> struct Parameter<AsyncWorld> : BesideWorld<AsyncWorld> {
    static AsyncWorld fetch(bool, const Call& call) { return AsyncWorld(call.services.tasks); }
};
// clang-format on

template <class T, bool Required>
struct ResourceParameter {
    static const Signature::Resource* declare(Signature& signature, Services& /*services*/) {
        return signature.add_resource(type_key<T>, !std::is_const_v<T>, Required);
    }
    static decltype(auto) fetch(const Signature::Resource* resource, const Call& /*call*/) {
        if constexpr (Required) {
            return *static_cast<T*>(resource->value);
        } else {
            return static_cast<T*>(resource->value);
        }
    }
};

template <class T>
concept BuiltInParameter = requires { &Parameter<std::remove_cvref_t<T>>::fetch; };

/// The parameter that serves an argument type; void if none does.
template <class Argument>
constexpr auto choose_parameter() {
    using Pointee = std::remove_pointer_t<Argument>;
    if constexpr (BuiltInParameter<Argument>) {
        using Chosen = Parameter<std::remove_cvref_t<Argument>>;
        using Fetched = decltype(Chosen::fetch({}, std::declval<const Call&>()));
        return std::type_identity<std::conditional_t<std::is_convertible_v<Fetched, Argument>, Chosen, void>>{};
    } else if constexpr (std::is_lvalue_reference_v<Argument>) {
        return std::type_identity<ResourceParameter<std::remove_reference_t<Argument>, true>>{};
    } else if constexpr (std::is_pointer_v<Argument> && !BuiltInParameter<Pointee>) {
        return std::type_identity<ResourceParameter<Pointee, false>>{};
    } else {
        return std::type_identity<void>{};
    }
}

template <class Argument>
using ParameterFor = typename decltype(choose_parameter<Argument>())::type;

template <class Function, class Return, class... Arguments>
class Bound final : public Callable {
public:
    // Braces, because they evaluate in order, and the first query is the one that is sharded.
    Bound(Function function, [[maybe_unused]] Services& services)
        : function_(std::move(function)), bindings_{ParameterFor<Arguments>::declare(signature, services)...} {}

    bool call([[maybe_unused]] const Call& call) const override {
        const auto invoke = [&](const auto&... bindings) {
            return function_(ParameterFor<Arguments>::fetch(bindings, call)...);
        };
        if constexpr (std::is_same_v<Return, bool>) {
            return std::apply(invoke, bindings_);
        } else if constexpr (std::is_same_v<Return, Result<>>) {
            if (const Result<> result = std::apply(invoke, bindings_); !result) throw_failure(result.error());
        } else {
            std::apply(invoke, bindings_);
        }
        return true;
    }

private:
    Function function_;
    std::tuple<decltype(ParameterFor<Arguments>::declare(std::declval<Signature&>(), std::declval<Services&>()))...>
        bindings_;
};

enum class CallableKind : std::uint8_t { System, Condition };

template <CallableKind Kind, class Function, class Return, class... Arguments>
std::unique_ptr<Callable> bind_signature(Function function, Services& services,
                                         std::function<Return(Arguments...)>* /*tag*/) {
    constexpr bool known = (!std::is_void_v<ParameterFor<Arguments>> && ...);
    constexpr bool stateless = std::is_invocable_v<const Function&, Arguments...>;
    constexpr bool returns = Kind == CallableKind::Condition
                                 ? std::is_same_v<Return, bool>
                                 : std::is_void_v<Return> || std::is_same_v<Return, Result<>>;
    static_assert(known,
                  "a system takes Query, Lookup, Removed, Reader, Writer, Inbox, Commands, Tasks, Time, Random and "
                  "Entities by value or const reference; World, Events, Alerts and WorkerPool by reference; and "
                  "resources by reference or pointer");
    static_assert(stateless, "a system keeps no state, so its lambda cannot be mutable; keep the state in a resource");
    static_assert(returns,
                  "a system returns void or Result<>, and a run condition returns bool; a Task goes to start()");
    if constexpr (known && stateless && returns) {
        return std::unique_ptr<Callable>(new Bound<Function, Return, Arguments...>(std::move(function), services));
    } else {
        return nullptr;
    }
}

template <CallableKind Kind, class Function>
std::unique_ptr<Callable> bind(Function function, Services& services) {
    constexpr bool one_signature = requires { std::function{std::move(function)}; };
    static_assert(one_signature, "a system is a function or a lambda that names its parameters' types, without auto");
    if constexpr (one_signature) {
        using Tag = decltype(std::function{std::move(function)});
        return bind_signature<Kind>(std::move(function), services, static_cast<Tag*>(nullptr));
    } else {
        return nullptr;
    }
}

} // namespace orrery::detail
