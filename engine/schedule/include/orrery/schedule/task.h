#pragma once

#include <orrery/schedule/detail/task_node.h>

#include <span>
#include <variant>

namespace orrery {

class AsyncWorld;

/// How a wait ended: with a value, failed with a reason, or cancelled. Test it before use, like a `Result`.
template <class T = void>
class Outcome {
public:
    using Value = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

    explicit operator bool() const { return status_ == TaskStatus::Ready; }
    TaskStatus status() const { return status_; }
    bool cancelled() const { return status_ == TaskStatus::Cancelled; }
    /// Whether it was cancelled by `AsyncWorld::timeout`.
    bool timed_out() const { return timed_out_; }

    Value& operator*() & { return check(), *value_; }
    const Value& operator*() const& { return check(), *value_; }
    Value operator*() && { return check(), std::move(*value_); }
    Value* operator->() { return &**this; }
    const Value* operator->() const { return &**this; }

    /// Empty if it is ready.
    const Error& error() const { return error_; }

    /// For the engine.
    Outcome(const detail::TaskNode& task, std::optional<Value> value)
        : value_(std::move(value)), error_(task.error), status_(task.status), timed_out_(task.timed_out) {
        if (cancelled()) error_.message = timed_out_ ? "timed out" : "cancelled";
    }

private:
    void check() const { ORRERY_CHECK(*this, "test an Outcome before taking its value; it holds: " + error_.message); }

    std::optional<Value> value_;
    Error error_;
    TaskStatus status_;
    bool timed_out_;
};

namespace detail {

template <class T>
using ValueOf = typename Outcome<T>::Value;

template <class T>
struct TaskResult final : TaskNode {
    static_assert(alignof(ValueOf<T>) <= alignof(std::max_align_t), "a task's result cannot be over-aligned");
    using TaskNode::TaskNode;

    std::optional<ValueOf<T>> take() {
        if constexpr (std::is_copy_constructible_v<ValueOf<T>>) {
            if (shared()) return value;
        }
        return std::move(value);
    }

    std::optional<ValueOf<T>> value;
};

} // namespace detail

/// A coroutine that waits for what spans ticks. Its first parameter is an `AsyncWorld`. It starts by itself, runs on
/// the app's thread at phase boundaries, and `co_await` on it gives an `Outcome<T>`.
///
/// Copies refer to the same task, and when the last goes the task is cancelled, unless it was detached. A cancelled
/// task never resumes: its locals are destroyed, and those who wait for it wake. An exception makes it fail, and so
/// does `co_return Error{...}`. Tasks are not saved, and a load cancels them all.
template <class T = void>
class [[nodiscard]] Task {
public:
    /// No task. It counts as done, and cannot be awaited.
    Task() = default;
    Task(const Task& other) : node_(other.node_) {
        if (node_) node_->retain();
    }
    Task(Task&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
    Task& operator=(Task other) noexcept { return std::swap(node_, other.node_), *this; }
    ~Task() {
        if (node_) node_->release();
    }

    /// Cancels the task when the entity ends, or now if it has.
    Task owned_by(Entity owner) && { return node().own(owner), std::move(*this); }

    /// Lets the task run to its end by itself. If it fails and nothing else refers to it, so does the tick.
    void detach() const { node().detach(); }

    void cancel() const {
        if (node_) node_->end(TaskStatus::Cancelled);
    }

    bool done() const { return !node_ || node_->ended(); }

    /// Aborts unless it is `done`.
    Outcome<T> outcome() const {
        ORRERY_CHECK(done(), "this task has not ended; await it, or ask done() first");
        if constexpr (std::is_copy_constructible_v<detail::ValueOf<T>>) return {node(), node().value};
        return {node(), node().take()};
    }

    /// For the engine.
    explicit Task(detail::TaskResult<T>& node) : node_(&node) { node.retain(); }
    detail::TaskResult<T>& node() const {
        ORRERY_CHECK(node_, "this Task is empty or has been moved from; give it a task first");
        return *node_;
    }

private:
    detail::TaskResult<T>* node_ = nullptr;
};

namespace detail {

template <class T>
struct Join {
    bool await_ready() const noexcept { return task.done() && !wait.task->decided(); }
    void await_suspend(std::coroutine_handle<> /*frame*/) { task.node().waiters.push_back(wait); }
    Outcome<T> await_resume() { return {task.node(), task.node().take()}; }

    Task<T> task;
    Link wait;
};

TaskRunner& runner_of(const AsyncWorld& world);

template <class T>
class PromiseBase {
public:
    Task<T> get_return_object() { return Task<T>(*node_); }
    std::suspend_always initial_suspend() const noexcept { return {}; }
    std::suspend_always final_suspend() const noexcept { return {}; }
    void unhandled_exception() { node_->end(TaskStatus::Failed, describe_exception(std::current_exception())); }

    template <class Other>
    Join<Other> await_transform(Task<Other> task) {
        ORRERY_CHECK(static_cast<TaskNode*>(&task.node()) != node_, "a task cannot wait for itself");
        return {std::move(task), Link(node_)};
    }
    template <std::derived_from<Suspension> Wait>
    Wait await_transform(Wait wait) {
        return wait;
    }

    TaskResult<T>& node() const { return *node_; }

protected:
    void begin(TaskRunner& runner, std::coroutine_handle<> frame) {
        node_ = ::new (allocate_for_task(runner, sizeof(TaskResult<T>))) TaskResult<T>(runner, frame);
    }

    void succeed(ValueOf<T> value) {
        if (!node_->decided()) node_->value.emplace(std::move(value));
        node_->end(TaskStatus::Ready);
    }

private:
    TaskResult<T>* node_ = nullptr;
};

template <class T>
struct Returning : PromiseBase<T> {
    void return_value(T value) { this->succeed(std::move(value)); }
    void return_value(Error error) { this->node().end(TaskStatus::Failed, std::move(error.message)); }
};

template <>
struct Returning<void> : PromiseBase<void> {
    void return_void() { succeed({}); }
};

/// Specialised for the parameters of systems, which last for one call.
template <class T>
inline constexpr bool lasts_one_call = false;
template <class T, std::size_t Extent>
inline constexpr bool lasts_one_call<std::span<T, Extent>> = true;

template <class T>
inline constexpr bool may_dangle =
    std::is_reference_v<T> || lasts_one_call<T> || (std::is_pointer_v<T> && std::is_class_v<std::remove_pointer_t<T>>);

/// The object of a member or a lambda. Compilers differ on whether they pass the latter.
struct AnyObject {
    template <class Object>
    AnyObject(const Object& /*object*/) {}
};

template <class T, class... Rest>
struct Promise : Returning<T> {
    static_assert(!(may_dangle<Rest> || ...),
                  "a task outlives its caller, so it cannot take a query, a reference or a pointer to a struct; pass "
                  "an Entity or a copy, or std::ref for what outlives the task");

    explicit Promise(const AsyncWorld& world, const Rest&... /*rest*/) {
        this->begin(runner_of(world), std::coroutine_handle<Promise>::from_promise(*this));
    }
    Promise(AnyObject /*object*/, const AsyncWorld& world, const Rest&... rest) : Promise(world, rest...) {}

    static void* operator new(std::size_t size, const AsyncWorld& world, const Rest&... /*rest*/) {
        return allocate_for_task(runner_of(world), size);
    }
    static void* operator new(std::size_t size, AnyObject /*object*/, const AsyncWorld& world,
                              const Rest&... /*rest*/) {
        return allocate_for_task(runner_of(world), size);
    }
    static void operator delete(void* frame) noexcept { free_for_task(frame); }
};

template <class T, class... Parameters>
struct PromiseFor {
    static_assert(!std::is_same_v<T, T>, "a task's first parameter is an AsyncWorld, by value");
};

template <class T, class... Rest>
struct PromiseFor<T, AsyncWorld, Rest...> : std::type_identity<Promise<T, Rest...>> {};

template <class T, class Object, class... Rest>
struct PromiseFor<T, Object&, AsyncWorld, Rest...> : std::type_identity<Promise<T, Rest...>> {};

} // namespace detail
} // namespace orrery

template <class T, class... Parameters>
struct std::coroutine_traits<orrery::Task<T>, Parameters...> {
    using promise_type = typename orrery::detail::PromiseFor<T, Parameters...>::type;
};
