#include "engine/step_schedule.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/scheduler.hpp"

namespace mcsim {
namespace {

// What each kind of work costs a warp, in instructions.
constexpr double plain_scatter_cost = 70;
constexpr double polarised_scatter_cost = 250;
constexpr double crossing_cost = 130;
constexpr double plain_service_cost = 280;
constexpr std::uint32_t most_repeats = 12;

// The steps that a work-item may take before its device is measured. On a GPU, which may have a watchdog,
// they last about 1 ms on the fastest and under 0.5 s on a laptop's.
constexpr double first_gpu_steps = 5e3;
constexpr double first_cpu_steps = 3e5;

// The steps between two sharings of copies: about ten times as long as it takes to start a launch.
constexpr std::uint32_t gpu_sharing_steps = 2000;
constexpr std::uint32_t cpu_sharing_steps = 20'000;

/// A round of steps, for photons whose every step is a scattering event with one fixed chance.
struct StepMix {
    std::uint32_t scatter_steps, crossing_steps;

    /// The share of photons that start a round wanting to scatter.
    double scattering_at_start(double chance) const {
        const double only_crossed = std::pow(1 - chance, crossing_steps);
        return (1 - only_crossed) / (1 - only_crossed * std::pow(chance, scatter_steps));
    }

    /// The steps that a photon takes in it.
    double steps(double chance) const {
        const double still_scattering = scattering_at_start(chance) * std::pow(chance, scatter_steps);
        return (1 - still_scattering) * (1 - std::pow(1 - chance, crossing_steps)) / (chance * (1 - chance));
    }

    double cost(double scatter_cost) const {
        return scatter_steps * scatter_cost + crossing_steps * crossing_cost;
    }
};

/// Repeating the common step spreads the cost of the rare one, but leaves more work-items waiting for that.
StepMix cheapest_round(double chance, double scatter_cost) {
    StepMix best{1, 1};
    for (std::uint32_t repeats = 2; repeats <= most_repeats; ++repeats) {
        for (const StepMix round : {StepMix{repeats, 1}, StepMix{1, repeats}}) {
            best =
                round.cost(scatter_cost) / round.steps(chance) < best.cost(scatter_cost) / best.steps(chance)
                    ? round
                    : best;
        }
    }
    return best;
}

/// The chance that explains what was seen at the start of rounds, by bisection.
double scattering_chance(const StepMix& round, double seen) {
    double chance = 0.5;
    for (double step = 0.25; step > 1e-3; step /= 2) {
        chance += round.scattering_at_start(chance) < seen ? step : -step;
    }
    return chance;
}

std::uint32_t steps_between_services(const kernel::LaunchParams& launch) {
    return launch.rounds * (launch.scatter_steps + launch.crossing_steps);
}

}  // namespace

StepSchedule::StepSchedule(bool lockstep, double scattering_share, StepBurdens burdens)
    : lockstep_(lockstep),
      scatter_cost_(burdens.polarised ? polarised_scatter_cost : plain_scatter_cost),
      service_cost_(plain_service_cost * (burdens.searches ? 2 : 1) * (burdens.awaits_carries ? 2 : 1)),
      scattering_share_(std::clamp(scattering_share, 0.01, 0.99)),
      step_budget_(lockstep ? first_gpu_steps : first_cpu_steps) {}

void StepSchedule::apply(kernel::LaunchParams& launch) const {
    const StepMix round = cheapest_round(scattering_share_, scatter_cost_);
    // The interval that balances the cost of services against the time spent waiting for them.
    const double rounds = std::sqrt(2 * service_cost_ / round.cost(scatter_cost_) * steps_per_service_ /
                                    round.steps(scattering_share_));
    launch.scatter_steps = round.scatter_steps;
    launch.crossing_steps = round.crossing_steps;
    launch.rounds =
        lockstep_ ? std::clamp(std::lround(rounds), 1L, 256L) : 1;  // a CPU serves each lane alone
    launch.budget =
        static_cast<std::uint32_t>(std::clamp(step_budget_ / steps_between_services(launch), 16.0, 1e9));
}

void StepSchedule::shorten_for_sharing(kernel::LaunchParams& launch) const {
    const std::uint32_t steps = lockstep_ ? gpu_sharing_steps : cpu_sharing_steps;
    launch.budget = std::min(launch.budget, std::max(steps / steps_between_services(launch), 4U));
}

void StepSchedule::learn(const kernel::LaunchParams& launch, const kernel::Status& status, double seconds,
                         bool out_of_budget) {
    using namespace kernel;
    // The budget is set to the steps that would fill three planned launches. It is only a guard against a
    // watchdog, since a launch that ends by it leaves the device half idle first.
    const double sampled = std::accumulate(std::begin(status.states), std::end(status.states), 0.0);
    const double services = out_of_budget ? launch.budget : lockstep_ ? sampled / SAMPLED_WORK_ITEMS : 0;
    if (out_of_budget || (launch.finish == 0 && services >= 16)) {
        const double steps = 3 * launch_seconds / seconds * services * steps_between_services(launch);
        step_budget_ = std::clamp(steps, step_budget_ / 10, step_budget_ * 100);
    }
    const double walking = status.states[WALKING];
    const double waiting = status.states[AT_BOUNDARY] + status.states[EXPIRING] + status.states[KILLED] +
                           status.states[OFF_WINDOW] + status.states[NEAR_SURFACE];
    constexpr double least_sample = 1000;
    if (launch.finish != 0 || walking + waiting <= least_sample) {
        return;
    }
    // Where photons are short-lived hardly any still walk, and that is what must be learnt.
    const StepMix round{launch.scatter_steps, launch.crossing_steps};
    if (walking > least_sample) {
        scattering_share_ = scattering_chance(round, status.will_scatter / walking);
    }
    steps_per_service_ =
        launch.rounds * round.steps(scattering_share_) / std::log1p((waiting + 1) / (walking + 1));
}

}  // namespace mcsim
