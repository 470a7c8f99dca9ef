#include "device/device.hpp"

#include <algorithm>

#include "base/platform/system.hpp"
#include "device/program_cache.hpp"

namespace mcsim {
namespace {

constexpr std::size_t large_buffer = 8 << 20;  // bytes

}  // namespace

Device::Device(DeviceInfo info, cl::Device handle, std::shared_future<cl::Context> context)
    : info_(std::move(info)), handle_(std::move(handle)), context_(std::move(context)) {
    post([context = context_] { context.wait(); });
}

const cl::CommandQueue& Device::queue() {
    if (queue_() == nullptr) {
        queue_ = cl::CommandQueue(context_.get(), handle_, CL_QUEUE_PROFILING_ENABLE);
    }
    return queue_;
}

const cl::Program& Device::program(const char* source, const std::string& options) {
    if (const auto failed = failed_builds_.find(options); failed != failed_builds_.end()) {
        throw BuildError(failed->second);
    }
    try {
        if (!programs_.contains(options)) {
            programs_.emplace(options, build_program(context_.get(), handle_, source, options));
        }
    } catch (const BuildError& error) {
        failed_builds_[options] = error.what();
        throw;
    }
    return programs_.at(options);
}

cl::Buffer Device::buffer(const std::string& role, std::size_t bytes) {
    if (bytes == 0) {
        return {};
    }
    Held& held = buffers_[role];
    if (held.bytes < bytes) {
        held = {};
        held = {cl::Buffer(context_.get(), CL_MEM_READ_WRITE, bytes), bytes};
        // A CPU's buffer is the host's memory, and its page faults would take longer than clearing it.
        if (info_.is_cpu() && bytes >= large_buffer) {
            void* memory = queue().enqueueMapBuffer(held.buffer, CL_TRUE, CL_MAP_READ, 0, bytes);
            prefer_large_pages(memory, bytes);
            queue().enqueueUnmapMemObject(held.buffer, memory);
        }
    }
    return held.buffer;
}

std::pair<cl::Buffer, bool> Device::upload(const std::string& role, std::span<const std::byte> bytes,
                                           const std::shared_ptr<const void>& owner) {
    cl::Buffer target = buffer(role, bytes.size());
    const bool stale = !bytes.empty() && buffers_[role].owner.lock() != owner;
    if (stale) {
        buffers_[role].owner.reset();
        queue().enqueueWriteBuffer(target, CL_TRUE, 0, bytes.size(), bytes.data());
        buffers_[role].owner = owner;
    }
    return {target, stale};
}

std::span<std::byte> Device::pinned(const std::string& role, std::size_t bytes) {
    Pinned& held = pinned_[role];
    if (held.bytes < bytes) {
        const cl::Buffer backing(context_.get(), CL_MEM_ALLOC_HOST_PTR, bytes);
        void* mapped = queue().enqueueMapBuffer(backing, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
        // NOLINTNEXTLINE(bugprone-exception-escape): the OpenCL wrappers may throw when they let go
        const auto unmap = [backing, queue = queue_](std::byte* memory) {
            clEnqueueUnmapMemObject(queue(), backing(), memory, 0, nullptr, nullptr);
            clFinish(queue());
        };
        held = {{static_cast<std::byte*>(mapped), unmap}, bytes};
    }
    return {held.memory.get(), bytes};
}

void Device::clear(const cl::Buffer& buffer, std::size_t bytes) {
    if (bytes % sizeof(cl_uint) == 0) {
        queue().enqueueFillBuffer(buffer, cl_uint{}, 0, bytes);
    } else {
        queue().enqueueFillBuffer(buffer, cl_uchar{}, 0, bytes);
    }
}

void Device::release_buffers() {
    buffers_.clear();
}

std::size_t Device::held_bytes() const {
    std::size_t bytes = 0;
    for (const auto& [role, held] : buffers_) {
        bytes += held.bytes;
    }
    return bytes;
}

double Device::seconds_of(cl_ulong stamp) const {
    return 1e-9 * static_cast<double>(static_cast<cl_long>(stamp - clock_origin_));
}

void Device::align_clock(const Command& command) {
    const cl_ulong queued = command.event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>();
    clock_origin_ = clock_origin_ == 0 ? queued : clock_origin_;
    // The device stamps a command after the host does, so the largest difference is nearest to the truth.
    clock_offset_ = std::max(clock_offset_, command.enqueued - seconds_of(queued));
}

std::pair<double, double> Device::interval_of(const Command& command) {
    align_clock(command);
    return {seconds_of(command.event.getProfilingInfo<CL_PROFILING_COMMAND_START>()) + clock_offset_,
            seconds_of(command.event.getProfilingInfo<CL_PROFILING_COMMAND_END>()) + clock_offset_};
}

}  // namespace mcsim
