#include "engine/later_passes.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace mcsim {
namespace {

using Pass = DeviceScene::Pass;

kernel::LaunchParams rows_params(const StepSchedule& schedule, std::uint64_t first, std::size_t rows) {
    kernel::LaunchParams params{.base = first, .tickets = static_cast<cl_uint>(rows), .finish = 1};
    schedule.apply(params);
    return params;
}

kernel::Status run_rows(DeviceScene& device, Pass pass, const kernel::LaunchParams& params,
                        std::uint32_t section) {
    const Launch launch = device.launch(pass, params, section);
    device.await(launch,
                 pass == Pass::detail  ? "detected photons"
                 : pass == Pass::trace ? "trajectories"
                                       : "sensitivities",
                 params.tickets);
    if (launch.status->strays > 0) {
        throw RunError(concat(launch.status->strays,
                              " detected photons took another path when they were run again, ",
                              "so this device's arithmetic is not repeatable; try --math portable"));
    }
    return *launch.status;
}

}  // namespace

void detail_hits(DeviceScene& device, const StepSchedule& schedule, std::size_t count, const HitWork& work) {
    const std::uint32_t section = work.section;
    const bool keeps = section == 0;
    const bool senses =
        std::size_t{section} * device.plan.sensitivity.sheets < device.scene->layout.sensitivity_sheets();
    const bool has_records = device.plan.form.one_pass;  // already, each in its own row
    const std::size_t at_once = has_records ? count : work.rows;
    for (std::size_t first = 0; first < count && (senses || keeps); first += at_once) {
        const std::size_t rows = std::min(at_once, count - first);
        kernel::LaunchParams params = rows_params(schedule, first, rows);
        // A replay's list has places among its photons, not their numbers.
        params.record_limit = device.scene->scene.replay ? UINT64_MAX : work.records.limit();
        kernel::Status status =
            has_records ? kernel::Status{} : run_rows(device, Pass::detail, params, section);
        const std::size_t wanted = has_records ? rows : status.wanted_rows;
        if (senses) {
            status = run_rows(device, Pass::sensitivity, params, section);
        }
        if (status.nearly_full != 0) {
            work.drain();
        }
        if (keeps && wanted > 0) {
            work.records.take(device, first, wanted);
        }
    }
}

std::vector<TrajectoryPoint> trace_photons(DeviceScene& device, const StepSchedule& schedule,
                                           std::uint64_t photons) {
    const Scene& scene = device.scene->scene;
    const std::uint64_t most = scene.recording.max_trajectory_points;
    std::vector<TrajectoryPoint> traced;
    Zeroed<cl_uint> counts;  // of the photons from `first` on
    for (std::uint64_t first = 0;
         first < std::min<std::uint64_t>(photons, UINT32_MAX) && traced.size() < most;) {
        // One launch counts the points, so that the next can write them in order.
        if (counts.empty()) {
            const std::size_t rows = std::min<std::uint64_t>(traced_photons, photons - first);
            device.device.clear(device.buffers.point_offsets, rows * sizeof(cl_uint));
            run_rows(device, Pass::trace, rows_params(schedule, first, rows), 0);
            counts = device.read<cl_uint>(device.buffers.point_offsets, rows, "read point counts");
        }
        const std::size_t room = std::min<std::uint64_t>(traced_points, most - traced.size());
        std::vector<cl_uint> offsets{0};
        for (std::size_t row = 0; row < counts.size() && (row == 0 || offsets.back() + counts[row] <= room);
             ++row) {
            offsets.push_back(std::min<std::size_t>(offsets.back() + counts[row], room));
        }
        const std::size_t rows = offsets.size() - 1;
        kernel::LaunchParams params = rows_params(schedule, first, rows);
        params.writes_points = 1;
        device.write(device.buffers.point_offsets, offsets, "write point offsets");
        run_rows(device, Pass::trace, params, 0);
        const auto points = device.read<kernel::Point>(device.buffers.points, offsets.back(), "read points");
        const auto stokes = device.read<StokesNumbers>(
            device.buffers.stokes, scene.polarised ? offsets.back() : 0, "read Stokes vectors");
        for (std::size_t row = 0; row < rows; ++row, ++first) {
            for (std::size_t i = offsets[row]; i < offsets[row + 1]; ++i) {
                const kernel::Point& point = points[i];
                traced.push_back({static_cast<std::uint32_t>(first), kernel::to_array(point.position),
                                  static_cast<float>(point.weight * device.scene->light.weight_scale),
                                  scene.source_number(point.source),
                                  stokes.empty() ? StokesNumbers() : stokes[i]});
            }
        }
        counts.erase(counts.begin(), counts.begin() + static_cast<std::ptrdiff_t>(rows));
    }
    return traced;
}

}  // namespace mcsim
