#pragma once

#include <array>
#include <memory>

#include "base/zeroed.hpp"
#include "device/device.hpp"
#include "engine/device_tally.hpp"
#include "engine/kernel_program.hpp"
#include "tally/range_set.hpp"

namespace mcsim {

/// A launch of a transport kernel, and the read of its status behind it.
struct Launch {
    kernel::LaunchParams params{};
    Command kernel;
    Command status_read;
    const kernel::Status* status = nullptr;  ///< valid from the end of that read until two more launches
};

/// The transport kernels' buffers (cl/arguments.h).
struct TransportBuffers {
#define BUFFER_FIELD(element, name) cl::Buffer name;
    SCENE_BUFFERS(BUFFER_FIELD)
    OUTPUT_BUFFERS(BUFFER_FIELD)

    /// In the order of the kernels' parameters.
    std::vector<cl::Buffer> in_order() const {
#define BUFFER_VALUE(element, name) name,
        return {SCENE_BUFFERS(BUFFER_VALUE) OUTPUT_BUFFERS(BUFFER_VALUE)};
    }
    std::vector<cl::Buffer> of_scene() const {
        return {SCENE_BUFFERS(BUFFER_VALUE)};
    }
};

/// A scene set up on one device: its kernels, and its own copy of every buffer. Nothing is allocated later.
class DeviceScene {
public:
    enum class Pass { tally, detail, sensitivity, trace };

    DeviceScene(Device& on, const std::shared_ptr<const KernelScene>& kernel_scene, bool portable);

    /// Enqueues a pass for one section of the tallies.
    Launch launch(Pass pass, kernel::LaunchParams params, std::uint32_t section);
    /// Waits for a launch and notes it; it looks more often if the device has little else to do. Gives its
    /// kernel's seconds.
    double await(const Launch& launch, const char* name, std::uint64_t photons, bool work_is_queued = false);

    /// Some stretches of a buffer's rows, one after another. A row has `width` values.
    template <class T>
    Zeroed<T> read(const cl::Buffer& buffer, std::span<const Range> stretches, std::size_t width,
                   const char* name) {
        std::size_t rows = 0;
        for (const Range& stretch : stretches) {
            rows += stretch.size();
        }
        Zeroed<T> values(rows * width);
        read_rows(buffer, stretches, width * sizeof(T), std::as_writable_bytes(std::span(values)), name);
        return values;
    }
    template <class T>
    Zeroed<T> read(const cl::Buffer& buffer, std::size_t count, const char* name, std::size_t first = 0) {
        return read<T>(buffer, std::array{Range{first, first + count}}, 1, name);
    }
    template <class T>
    void write(const cl::Buffer& buffer, std::vector<T>& values, const char* name) {
        write_bytes(buffer, std::as_bytes(std::span(values)), name);
    }

    /// Forgets live photons, waiting hits and all sums.
    void clear();
    void clear_status();

    Device& device;
    const std::shared_ptr<const KernelScene> scene;
    const MemoryPlan plan;
    const bool lockstep;
    const std::string warning;  ///< as KernelProgram's
    std::vector<Activity> activities;

private:
    const cl::Program& program_;

public:
    DeviceTally volume, counters, sensitivity;
    TransportBuffers buffers;
    std::size_t work_items = 0;

private:
    DeviceScene(Device& on, std::shared_ptr<const KernelScene> kernel_scene, const KernelProgram& built);

    void make_outputs();
    void upload_scene();
    void make_kernels();
    void find_fixed_entry();
    void write_bytes(const cl::Buffer& buffer, std::span<const std::byte> bytes, const char* name);
    void read_rows(const cl::Buffer& buffer, std::span<const Range> stretches, std::size_t row_bytes,
                   std::span<std::byte> into, const char* name);

    // NOLINTNEXTLINE(bugprone-exception-escape): the OpenCL wrappers may throw when they let go
    struct Kernel {
        cl::Kernel kernel;
        std::size_t group_size = 1;
    };
    std::map<Pass, Kernel> kernels_;
    Kernel sharing_;  ///< cl/guide/sharing.cl
    std::span<std::byte> statuses_;
    std::size_t launches_ = 0;
    double unwatched_seconds_ = 0;
};

}  // namespace mcsim
