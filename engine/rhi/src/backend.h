#pragma once

#include "commands.h"

namespace orrery::rhi::detail {

/// What differs between devices. Handles, checks, tokens and lifetimes are `Device`'s, so a back end is given only
/// what is valid. It outlives its objects, and fills in only what it alone knows of them.
class Backend {
public:
    virtual ~Backend() = default;

    virtual Result<std::shared_ptr<BufferObject>> create(const BufferDesc& desc) = 0;
    virtual Result<std::shared_ptr<TextureObject>> create(const TextureDesc& desc) = 0;
    virtual Result<std::shared_ptr<SamplerObject>> create(const SamplerDesc& desc) = 0;
    virtual Result<std::shared_ptr<PipelineObject>> create(const GraphicsPipelineDesc& desc,
                                                           const PipelineNeeds& needs) = 0;
    virtual Result<std::shared_ptr<PipelineObject>> create(const ComputePipelineDesc& desc,
                                                           const PipelineNeeds& needs) = 0;

    virtual Result<> submit(const Submission& submission) = 0;
    /// The last value that is complete, or the highest there is once the device is lost.
    virtual std::uint64_t progress(Queue queue) = 0;
    virtual Result<> wait(Token token) = 0;
    /// Returns when no submission is in use.
    virtual void finish() = 0;
    virtual bool lost() const = 0;

    /// With its `desc`. Null if there is nothing to draw on.
    virtual Result<std::shared_ptr<TextureObject>> acquire(Size size, bool vsync) = 0;
    /// Follows a submission that `presents`.
    virtual Result<> present() = 0;

    virtual void note_mistake(std::string_view message) = 0;

    DeviceInfo info;
    bool runs_shaders = true;
};

inline Error device_lost() {
    return {"the graphics device was lost"};
}

} // namespace orrery::rhi::detail
