#include "engine/step_schedule.hpp"

#include "engine/scheduler.hpp"
#include "support/catch.hpp"

using namespace mcsim;

namespace {

kernel::LaunchParams launch_by(const StepSchedule& schedule) {
    kernel::LaunchParams launch{};
    schedule.apply(launch);
    return launch;
}

double steps_allowed(const kernel::LaunchParams& launch) {
    return 1.0 * launch.budget * launch.rounds * (launch.scatter_steps + launch.crossing_steps);
}

}  // namespace

TEST_CASE("the schedule learns to repeat the step that photons mostly take") {
    const bool scatters = GENERATE(true, false);
    StepSchedule schedule(true, 0.5);
    kernel::Status status{.will_scatter = scatters ? 9700U : 300U};
    status.states[kernel::WALKING] = 10'000;
    schedule.learn(launch_by(schedule), status, launch_seconds, false);
    const kernel::LaunchParams launch = launch_by(schedule);
    CHECK((scatters ? launch.scatter_steps : launch.crossing_steps) > 2);
    CHECK((scatters ? launch.crossing_steps : launch.scatter_steps) == 1);
}

TEST_CASE("the budget lets a launch take three times as long as planned") {
    StepSchedule schedule(true, 0.5);
    const kernel::LaunchParams first = launch_by(schedule);
    const bool out_of_budget = GENERATE(true, false);
    kernel::Status status{};
    status.states[kernel::IDLE] = first.budget / 2 * SAMPLED_WORK_ITEMS;
    schedule.learn(first, status, (out_of_budget ? 12 : 6) * launch_seconds, out_of_budget);
    CHECK(std::abs(steps_allowed(launch_by(schedule)) / steps_allowed(first) - 0.25) < 0.01);
}

TEST_CASE("the schedule learns that photons are short-lived, though hardly any is seen walking") {
    StepSchedule schedule(true, 0.5);
    const kernel::LaunchParams first = launch_by(schedule);
    kernel::Status status{};
    status.states[kernel::WALKING] = GENERATE(0U, 30U);
    status.states[kernel::AT_BOUNDARY] = 4000;
    schedule.learn(first, status, launch_seconds, false);
    CHECK(launch_by(schedule).rounds < first.rounds / 3);
    CHECK(launch_by(schedule).scatter_steps == first.scatter_steps);
}

TEST_CASE("a service that costs four times as much comes half as often") {
    const double plain = launch_by(StepSchedule(true, 0.5)).rounds;
    const double dear = launch_by(StepSchedule(true, 0.5, {.searches = true, .awaits_carries = true})).rounds;
    CHECK(std::abs(dear - 2 * plain) <= 1);
}
