#pragma once

// What a task is apart from its types. All of it belongs to the app's thread.

#include <orrery/core/entity.h>
#include <orrery/core/result.h>
#include <orrery/schedule/task_status.h>

#include <coroutine>
#include <cstdint>

namespace orrery::detail {

class TaskNode;
class TaskRunner;

/// A task's place in a list, which it leaves when it is destroyed; or, without a task, the list itself.
class Link {
public:
    explicit Link(TaskNode* of = nullptr) : task(of) {}
    ~Link() { unlink(); }
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;

    bool alone() const { return next_ == this; }
    Link& next() const { return *next_; }

    void push_back(Link& link) {
        link.unlink();
        link.next_ = this;
        link.previous_ = std::exchange(previous_, &link);
        link.previous_->next_ = &link;
    }

    void unlink() {
        previous_->next_ = next_;
        next_->previous_ = previous_;
        next_ = previous_ = this;
    }

    TaskNode* task;

private:
    Link* previous_ = this;
    Link* next_ = this;
};

/// Memory for frames and nodes, from the runner's pool. It may be freed after the runner has gone.
void* allocate_for_task(TaskRunner& runner, std::size_t size);
void free_for_task(void* memory) noexcept;

/// Holds a task's frame until the task ends, and its outcome for as long as anything refers to it.
class TaskNode {
public:
    /// The task runs at the next phase boundary, or later in this one.
    TaskNode(TaskRunner& runner, std::coroutine_handle<> frame);
    TaskNode(const TaskNode&) = delete;
    TaskNode& operator=(const TaskNode&) = delete;

    void retain() { ++references_; }
    /// The last release cancels the task.
    void release();
    bool shared() const { return references_ > 1; }

    /// Decides the outcome, unless that has been done, and destroys the frame: now, or if it runs, once it suspends.
    void end(TaskStatus outcome, std::string reason = {});
    bool decided() const { return decided_; }
    bool ended() const { return !frame_; }

    void own(Entity owner);
    void detach();

    /// Takes a wait off its list, and queues its task to be resumed.
    static void wake(Link& wait);

    TaskStatus status = TaskStatus::Cancelled;
    bool timed_out = false;
    bool let_down = false; ///< A task that it was waiting for has failed or been cancelled.
    Error error;
    Link waiters;

protected:
    virtual ~TaskNode() = default;

private:
    friend class TaskRunner;

    void resume();
    void finish();

    TaskRunner& runner_; // Not used once the task has ended.
    std::coroutine_handle<> frame_;
    Link among_all_{this}; // Or among those that have ended.
    Link among_ready_{this};
    Entity owner_;
    std::uint64_t epoch_;
    std::uint64_t touched_; // The runner's mark when it last ran, began or ended.
    std::uint32_t references_ = 0;
    bool started_ = false;
    bool running_ = false;
    bool decided_ = false;
    bool detached_ = false;
    bool echo_; // Begun in a tick that is being repeated, and so for the second time.
};

/// The base of all that a task can await besides other tasks.
struct Suspension {
    bool await_ready() const noexcept { return false; }
    void await_resume() const noexcept {}
};

/// Ends the task that awaits it.
struct End : Suspension {
    template <class Promise>
    void await_suspend(std::coroutine_handle<Promise> frame) {
        TaskNode& task = frame.promise().node();
        if (!task.decided()) task.timed_out = timed_out;
        task.end(status, std::move(reason));
    }

    End(TaskStatus outcome, std::string why, bool late = false)
        : status(outcome), reason(std::move(why)), timed_out(late) {}
    /// As `other` ended.
    explicit End(const TaskNode& other) : End(other.status, other.error.message, other.timed_out) {}

    TaskStatus status;
    std::string reason;
    bool timed_out;
};

/// Gives the awaiting task's own node, at once.
struct Self : Suspension {
    template <class Promise>
    bool await_suspend(std::coroutine_handle<Promise> frame) {
        task = &frame.promise().node();
        return false;
    }
    TaskNode* await_resume() const noexcept { return task; }

    TaskNode* task = nullptr;
};

/// Suspends until one of the task's links is woken.
struct Park : Suspension {
    void await_suspend(std::coroutine_handle<> /*frame*/) const noexcept {}
};

} // namespace orrery::detail
