#pragma once

#include <orrery/rhi/device.h>

namespace orrery::rhi {

/// When the submissions of a `NullDevice` complete, besides in `complete`.
enum class Completion : std::uint8_t {
    Immediate, ///< At once, though each is checked as if it were still running until the caller has seen it complete.
    OnWait,    ///< When they are waited for.
    Manual,    ///< Never: `wait` blocks until another thread completes them.
};

/// A draw or a dispatch that a `NullDevice` was given.
struct RecordedCall {
    Token token;
    std::string pipeline; ///< Its name.
    Draw draw;
    bool indexed = false;
    std::array<std::uint32_t, 3> groups{}; ///< Of a dispatch.
    Texture color;
    Texture depth;
    std::vector<Buffer> buffers; ///< Those it uses: by slot, then vertices, then indices.
    std::vector<Texture> textures;
    std::array<std::byte, max_push_bytes> push{};
};

/// A device for tests, with three separate queues and a window. It makes every check that the Vulkan device makes,
/// and carries out uploads and copies when they complete, but runs no shaders. It accepts empty ones. The functions
/// declared here are safe on any thread.
class NullDevice final : public Device {
public:
    explicit NullDevice(Completion completion = Completion::Immediate);

    void set_completion(Completion completion);
    /// Completes a submission, with those that it waits for.
    void complete(Token token);
    void complete_all();
    Token last_submitted(Queue queue) const;
    /// Blocks until the device's thread is blocked in `wait`.
    void await_waiter() const;

    /// Every misuse so far: refused descriptions and lists, and stale handles given to `destroy`.
    std::vector<std::string> mistakes() const;

    /// Calls are kept unless this is turned off. Keeping them allocates.
    void keep_calls(bool keep);
    /// What was submitted since the last call.
    std::vector<RecordedCall> take_draws();
    std::vector<RecordedCall> take_dispatches();

    /// Buffers and textures that would take the total above `bytes` fail for lack of memory.
    void limit_memory(std::uint64_t bytes);
    /// Behaves from now on as a lost device does.
    void lose();
};

} // namespace orrery::rhi
