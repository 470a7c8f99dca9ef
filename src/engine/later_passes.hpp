#pragma once
// The passes that run chosen photons again, in more detail than the lean first kernel keeps.

#include "engine/device_scene.hpp"
#include "engine/step_schedule.hpp"
#include "model/tallies.hpp"

namespace mcsim {

/// Runs the `count` detected photons whose numbers wait on the device, for their receivers' sums and the
/// sensitivities of sheet group `group`. Their records go to `tallies`, if given, as far as it has room.
void detail_hits(DeviceScene& device, const StepSchedule& schedule, std::size_t count, std::uint32_t group,
                 Tallies* tallies);

/// The trajectories of the first `photons` photons, up to the scene's limit on points.
std::vector<TrajectoryPoint> trace_photons(DeviceScene& device, const StepSchedule& schedule,
                                           std::uint64_t photons);

}  // namespace mcsim
