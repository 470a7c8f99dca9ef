#include "engine/step_schedule.hpp"

#include <algorithm>
#include <cmath>

#include "base/system.hpp"
#include "engine/scheduler.hpp"

namespace mcsim {
namespace {

/// What a service costs a warp, in steps.
constexpr double service_cost = 5;
constexpr std::uint32_t cpu_steps_per_service = 64;

/// Repeating the common step spreads the cost of the rare one, but leaves more work-items waiting for that.
std::uint32_t repeats(double share) {
    return static_cast<std::uint32_t>(std::clamp(std::sqrt(2 * share / std::max(1 - share, 1e-3)), 1.0, 16.0) + 0.3);
}

std::uint32_t steps_between_services(const kernel::LaunchParams& launch) {
    return launch.rounds * (launch.scatter_steps + launch.crossing_steps);
}

}  // namespace

StepSchedule::StepSchedule(bool lockstep, double scattering_share)
    : lockstep_(lockstep), scattering_share_(scattering_share), step_budget_(lockstep ? 2e5 : 1e7) {}

void StepSchedule::apply(kernel::LaunchParams& launch) const {
    launch.scatter_steps = lockstep_ ? repeats(scattering_share_) : 1;
    launch.crossing_steps = lockstep_ ? repeats(1 - scattering_share_) : 0;
    double cost = service_cost;
    if (!environment("X_S").empty()) launch.scatter_steps = std::stoi(environment("X_S"));
    if (!environment("X_C").empty()) launch.crossing_steps = std::stoi(environment("X_C"));
    if (!environment("X_COST").empty()) cost = std::stod(environment("X_COST"));
    // The interval that balances the cost of services against the time spent waiting for them.
    const double interval = std::min(std::sqrt(2 * cost * steps_per_service_), 1000.0);
    launch.rounds = lockstep_ ? std::max(1L, std::lround(interval / (launch.scatter_steps + launch.crossing_steps)))
                              : cpu_steps_per_service;
    launch.budget = static_cast<std::uint32_t>(std::clamp(step_budget_ / steps_between_services(launch), 16.0, 1e9));
}

void StepSchedule::learn(const kernel::LaunchParams& launch, const kernel::Status& status, double seconds, bool cut_short) {
    if (!environment("X_LOG").empty()) fprintf(stderr, "launch %u photons %.5f s S%u C%u R%u chunk %u budget %u cut %d samples %u %u %u\n", launch.end - launch.first, seconds, launch.scatter_steps, launch.crossing_steps, launch.rounds, launch.chunk, launch.budget, cut_short, status.states[1], status.states[2], status.states[3]);
    const double steps = steps_between_services(launch);
    if (cut_short) {
        step_budget_ = launch.budget * steps * std::clamp(2 * launch_seconds / seconds, 0.1, 10.0);
    }
    using namespace kernel;
    const double walking = status.states[WILL_SCATTER] + status.states[WILL_CROSS];
    const double waiting = status.states[AT_BOUNDARY] + status.states[EXPIRING] + status.states[KILLED];
    if (launch.finish == 0 && walking > 1000) {
        scattering_share_ = status.states[WILL_SCATTER] / walking;
        steps_per_service_ = steps / std::log1p((waiting + 1) / walking);
    }
}

}  // namespace mcsim
