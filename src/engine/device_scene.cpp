#include "engine/device_scene.hpp"

#include <algorithm>
#include <cstddef>
#include <numeric>

#include "base/clock.hpp"
#include "base/errors.hpp"
#include "base/parallel.hpp"
#include "base/platform/system.hpp"
#include "base/text.hpp"
#include "device/program_cache.hpp"

namespace mcsim {
namespace {

constexpr std::size_t status_slots = 4;

/// An earlier job's buffers go if this one's might not fit beside them.
KernelProgram prepare(Device& device, const KernelScene& scene, bool portable) {
    KernelProgram built = KernelProgram::build(device, scene, portable);
    if (device.held_bytes() + built.plan.total_bytes > device.info().memory / 2) {
        device.release_buffers();
    }
    return built;
}

void require_checks_passed(const kernel::Status& status) {
#define CHECK_TEXT(constant, text) text,
    constexpr std::array conditions{PHOTON_CHECKS(CHECK_TEXT)};
    if (status.failed_checks != 0) {
        throw RunError(concat("the kernel's check that ",
                              conditions.at(std::countr_zero(status.failed_checks)),
                              " has failed, which is a fault in mcsim"));
    }
}

std::size_t group_size_for(const cl::Kernel& kernel, const Device& device, const MemoryPlan& plan) {
    if (device.info().is_cpu()) {
        return 1;
    }
    const auto limit = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device.handle());
    const auto warp = kernel.getWorkGroupInfo<CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE>(device.handle());
    return std::min({4 * warp, limit, plan.form.gathered > 0 || plan.interleaved ? GATHER_GROUP : limit});
}

}  // namespace

DeviceScene::DeviceScene(Device& on, const std::shared_ptr<const KernelScene>& kernel_scene, bool portable)
    : DeviceScene(on, kernel_scene, prepare(on, *kernel_scene, portable)) {}

DeviceScene::DeviceScene(Device& on, std::shared_ptr<const KernelScene> kernel_scene,
                         const KernelProgram& built)
    : device(on),
      scene(std::move(kernel_scene)),
      plan(built.plan),
      lockstep(!device.info().is_cpu()),
      warning(built.warning),
      program_(built.program),
      volume(device, program_, DeviceTally::Role::volume, *scene, plan),
      counters(device, program_, DeviceTally::Role::counters, *scene, plan),
      sensitivity(device, program_, DeviceTally::Role::sensitivity, *scene, plan),
      statuses_(device.pinned("statuses", status_slots * sizeof(kernel::Status))) {
    make_outputs();
    upload_scene();
    make_kernels();
    if (plan.form.fixed_ray) {
        find_fixed_entry();
    }
    clear();
    // Empty launches, since some drivers compile and load a kernel only then.
    if (device.is_first_use(program_)) {
        const Compilation compilation;
        for (const auto& [pass, kernel] : kernels_) {
            sleep_until_complete(
                launch(pass, {.finish = scene->scene.is_guided() ? 1U : 0U}, 0).status_read.event);
        }
    }
}

void DeviceScene::make_outputs() {
    buffers.status = device.buffer("status", sizeof(kernel::Status));
    buffers.suspended = device.buffer("suspended", plan.most_work_items * plan.suspended_bytes());
    buffers.fixed_entry = device.buffer("fixed entry", plan.form.fixed_ray ? sizeof(kernel::Entry) : 0);
    buffers.volume = volume.words();
    buffers.counters = counters.words();
    buffers.sensitivity = sensitivity.words();
    buffers.hits = device.buffer("hits", plan.hit_rows * sizeof(kernel::Hit));
    buffers.visits =
        device.buffer("visits", plan.hit_rows * scene->light.params.path_columns * sizeof(kernel::Visit));
    if (scene->scene.polarised) {
        const std::size_t points = scene->scene.recording.trajectories ? traced_points : 0;
        buffers.stokes = device.buffer("stokes", std::max(plan.hit_rows, points) * sizeof(kernel::Stokes));
    }
    if (plan.hit_limit > 0) {
        buffers.numbers = device.buffer("numbers", plan.most_hits() * sizeof(cl_ulong));
    }
    if (scene->scene.is_guided()) {
        buffers.walkers = device.buffer("walkers", plan.most_walkers() * sizeof(kernel::Walker));
        buffers.broods = device.buffer("broods", plan.most_walkers() * MOST_NESTING * plan.brood_bytes);
        buffers.idle_walkers = device.buffer("idle walkers", plan.most_walkers() * sizeof(cl_uint));
        buffers.lines =
            device.buffer("lines", plan.hit_limit > 0 ? plan.most_hits() * sizeof(kernel::Line) : 0);
    }
    if (scene->scene.recording.trajectories) {
        buffers.point_offsets = device.buffer("point offsets", (traced_photons + 1) * sizeof(cl_uint));
        buffers.points = device.buffer("points", traced_points * sizeof(kernel::Point));
    }
}

void DeviceScene::upload_scene() {
    const auto upload = [&](const char* role, const auto& values, const std::shared_ptr<const void>& owner) {
        const double start = clock_seconds();
        const auto bytes = std::as_bytes(std::span(values));
        const auto [buffer, copied] = device.upload(role, bytes, owner);
        if (copied) {
            activities.push_back({Activity::Kind::transfer, role, start, clock_seconds(), bytes.size()});
        }
        return buffer;
    };
    buffers.grid = upload("grid", scene->grid->codes(), scene->grid);
    buffers.media = upload("media", scene->media, scene);
    buffers.voxel_optics = upload("voxel optics", scene->grid->optics, scene->grid);
    buffers.voxel_mix = upload("voxel mix", scene->grid->mix, scene->grid);
    buffers.bin_cells = upload("bin cells", scene->grid->bin_cells, scene->grid);
    if (const auto& cuts = scene->scene.volume->cuts) {
        buffers.cuts = upload("cuts", cuts->cuts, cuts);
        buffers.nodes = upload("cut nodes", cuts->nodes, cuts);
    }
    buffers.sources = upload("sources", scene->light.sources, scene);
    buffers.detectors = upload("detectors", scene->detectors, scene);
    buffers.tables = upload("tables", scene->light.tables, scene);
    buffers.importance = upload("importance", scene->map.steps, scene);
    if (const auto& replay = scene->scene.replay) {
        buffers.replay = upload("replay", replay->numbers, replay);
    }
}

void DeviceScene::make_kernels() {
    const auto make = [&](Pass pass, const char* name) {
        cl::Kernel kernel(program_, name);
        kernel.setArg(0, scene->light.params);
        cl_uint position = 2;  // the second is set for each launch
        for (const cl::Buffer& buffer : buffers.in_order()) {
            kernel.setArg(position++, buffer);
        }
        kernels_[pass] = {kernel, plan.hotspot && pass == Pass::tally ? HOTSPOT_GROUP(plan.form.bricks)
                                                                      : group_size_for(kernel, device, plan)};
    };
    make(Pass::tally, "tally_photons");
    if (scene->layout.receivers > 0 && !plan.form.one_pass) {
        make(Pass::detail, "detail_photons");
    }
    if (scene->layout.moment_count > 0) {
        make(Pass::sensitivity, "sense_photons");
    }
    if (scene->scene.recording.trajectories) {
        make(Pass::trace, "trace_photons");
    }
    const std::size_t group = kernels_[Pass::tally].group_size;
    // A process that is bound to a few cores, as MPI ranks are, still sees every core as a compute unit.
    const std::size_t units =
        std::min<std::size_t>(device.info().compute_units, lockstep ? SIZE_MAX : usable_cores());
    work_items = std::max<std::size_t>(plan.form.work_items_per_unit / group, 1) * group * units;
    if (scene->scene.is_guided()) {
        work_items = std::min(work_items, plan.most_work_items / group * group);
        sharing_.kernel = cl::Kernel(program_, "share_copies");
        sharing_.group_size = std::gcd(group, group_size_for(sharing_.kernel, device, plan));
        cl_uint position = 0;
        for (const cl::Buffer& buffer :
             {buffers.status, buffers.walkers, buffers.broods, buffers.idle_walkers}) {
            sharing_.kernel.setArg(position++, buffer);
        }
    }
}

void DeviceScene::find_fixed_entry() {
    cl::Kernel kernel(program_, "find_fixed_entry");
    cl_uint position = 0;
    kernel.setArg(position++, scene->light.params);
    kernel.setArg(position++, buffers.fixed_entry);
    for (const cl::Buffer& buffer : buffers.of_scene()) {
        kernel.setArg(position++, buffer);
    }
    device.queue().enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1);
}

Launch DeviceScene::launch(Pass pass, kernel::LaunchParams params, std::uint32_t section) {
    params.volume = plan.volume;
    params.volume.first_sheet = section * plan.volume.sheets;
    params.sensitivity = plan.sensitivity;
    params.sensitivity.first_sheet = section * plan.sensitivity.sheets;
    params.counters = plan.counters;
    params.cached_slots = plan.cached_slots;
    params.hit_limit = plan.hit_limit;
    params.walkers = work_items * plan.form.lanes;

    const cl::CommandQueue& queue = device.queue();
    auto& [kernel, group_size] = kernels_.at(pass);
    // Every launch of a kernel has one size: PoCL aborts if two devices run it with different ones.
    const std::size_t items = work_items / group_size * group_size;
    auto* status = reinterpret_cast<kernel::Status*>(statuses_.data()) + launches_++ % status_slots;
    kernel.setArg(1, params);
    queue.enqueueFillBuffer(buffers.status, cl_uint{0}, 0, offsetof(kernel::Status, listed));
    if (unwatched_seconds_ > 1) {
        for (DeviceTally* tally : {&volume, &counters, &sensitivity}) {
            tally->watch(buffers.status);
        }
        unwatched_seconds_ = 0;
    }
    Launch launched{.params = params, .kernel = {.enqueued = clock_seconds()}, .status = status};
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, items, group_size, nullptr, &launched.kernel.event);
    if (scene->scene.is_guided() && pass == Pass::tally && params.finish != 0) {
        queue.enqueueNDRangeKernel(sharing_.kernel, cl::NullRange, params.walkers, sharing_.group_size);
    }
    launched.status_read.enqueued = clock_seconds();
    queue.enqueueReadBuffer(buffers.status, CL_FALSE, 0, sizeof *status, status, nullptr,
                            &launched.status_read.event);
    queue.flush();
    return launched;
}

double DeviceScene::await(const Launch& launch, const char* name, std::uint64_t photons,
                          bool work_is_queued) {
    const double longest_nap = work_is_queued ? 4e-3 : 5e-4;  // s
    sleep_until_complete(launch.kernel.event, longest_nap);
    sleep_until_complete(launch.status_read.event);
    require_checks_passed(*launch.status);
    device.align_clock(launch.status_read);  // a driver may hold a kernel back before it stamps it
    const auto [start, end] = device.interval_of(launch.kernel);
    activities.push_back({Activity::Kind::kernel, name, start, end, photons});
    unwatched_seconds_ += end - start;
    return end - start;
}

/// Through pinned memory, where many small reads need only one wait, and several threads copy a large one.
void DeviceScene::read_rows(const cl::Buffer& buffer, std::span<const Range> stretches, std::size_t row_bytes,
                            std::span<std::byte> into, const char* name) {
    if (into.empty()) {
        return;
    }
    const double start = clock_seconds();
    touch_pages(into);
    const std::span<std::byte> staging = device.pinned("staging", plan.staging_bytes);
    std::size_t delivered = 0;
    std::size_t staged = 0;
    for (const Range& stretch : stretches) {
        for (std::size_t at = stretch.first * row_bytes, end = stretch.end * row_bytes; at < end;) {
            const std::size_t bytes = std::min(staging.size() - staged, end - at);
            const bool is_last =
                staged + bytes == staging.size() || delivered + staged + bytes == into.size();
            device.queue().enqueueReadBuffer(buffer, is_last ? CL_TRUE : CL_FALSE, at, bytes,
                                             &staging[staged]);
            at += bytes;
            staged += bytes;
            if (is_last) {
                parallel_copy(staging.first(staged), &into[delivered]);
                delivered += std::exchange(staged, 0);
            }
        }
    }
    activities.push_back({Activity::Kind::transfer, name, start, clock_seconds(), into.size()});
}

void DeviceScene::write_bytes(const cl::Buffer& buffer, std::span<const std::byte> bytes, const char* name) {
    const double start = clock_seconds();
    device.queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data());
    activities.push_back({Activity::Kind::transfer, name, start, clock_seconds(), bytes.size()});
}

void DeviceScene::clear() {
    for (DeviceTally* tally : {&volume, &counters, &sensitivity}) {
        tally->clear();
    }
    device.clear(buffers.suspended, work_items * plan.suspended_bytes());
    if (scene->scene.is_guided()) {
        device.clear(buffers.walkers, plan.most_walkers() * sizeof(kernel::Walker));
    }
    clear_status();
}

void DeviceScene::clear_status() {
    device.clear(buffers.status, sizeof(kernel::Status));
}

}  // namespace mcsim
