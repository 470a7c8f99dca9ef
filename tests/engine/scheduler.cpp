// The scheduler alone, on a simulated clock.

#include "engine/scheduler.hpp"

#include <cmath>
#include <deque>
#include <numeric>
#include <random>

#include "support/catch.hpp"

using namespace mcsim;

namespace {

struct Model {
    double rate = 1;  ///< photons per second
    double latency = 0;
    double ready_at = 0;
    double halves_at = INFINITY;
    double dies_at = INFINITY;

    std::deque<Range> queue;
    double started = 0;  ///< the launch at the front
    double wakes_at = 0;
    bool joined = false;

    double end_of(std::uint64_t photons, double start) const {
        const double end = start + latency + static_cast<double>(photons) / rate;
        return end + std::max(end - std::max(halves_at, start), 0.0);
    }
};

/// Plays each device's part as a Worker does, with two launches in flight.
class Simulation {
public:
    Simulation(std::vector<Model> models, std::uint64_t photons, const std::vector<double>& shares = {})
        : merged(models.size()),
          models_(std::move(models)),
          scheduler_(RangeSet({0, photons}), models_.size(), shares) {
        for (Model& model : models_) {
            model.wakes_at = model.ready_at;
        }
        while (!scheduler_.finished()) {
            const auto next = std::ranges::min_element(models_, {}, &Model::wakes_at);
            now = next->wakes_at;
            REQUIRE(now < 1000);
            wake(next - models_.begin());
        }
        RangeSet all;
        std::uint64_t count = 0;
        for (const RangeSet& part : merged) {
            all.add(part);
            count += part.size();
        }
        CHECK(all == RangeSet({0, photons}));
        CHECK(count == photons);
    }

    double now = 0;
    double longest_launch = 0;
    std::vector<RangeSet> merged;

private:
    void wake(std::size_t device) {
        Model& model = models_[device];
        if (now >= model.dies_at || scheduler_.is_dropped(device)) {
            scheduler_.drop(device);
            model.wakes_at = INFINITY;
            return;
        }
        if (!std::exchange(model.joined, true)) {
            scheduler_.join(device, {.first_range = static_cast<std::uint64_t>(model.rate * 0.002) + 1});
        }
        if (!model.queue.empty()) {
            longest_launch = std::max(longest_launch, now - model.started);
            scheduler_.report(device, model.queue.front().size(), now - model.started, now);
            model.queue.pop_front();
        }
        fill(device);
        if (model.queue.empty() && scheduler_.take_over(device, now)) {
            fill(device);
        }
        if (model.queue.empty()) {
            merged[device].add(scheduler_.merge(device));
        }
        model.started = now;
        model.wakes_at = std::min(
            model.queue.empty() ? now + 0.005 : model.end_of(model.queue.front().size(), now), model.dies_at);
    }

    void fill(std::size_t device) {
        std::deque<Range>& queue = models_[device].queue;
        for (std::optional<Range> range; queue.size() < 2 && (range = scheduler_.take(device, now));) {
            queue.push_back(*range);
        }
    }

    std::vector<Model> models_;
    Scheduler scheduler_;
};

double total_rate(const std::vector<Model>& models) {
    return std::accumulate(models.begin(), models.end(), 0.0,
                           [](double sum, const Model& model) { return sum + model.rate; });
}

}  // namespace

TEST_CASE("any mix of devices ends a job of 2 s or more within 3 % of the ideal") {
    const std::size_t count = GENERATE(1, 2, 3, 8, 64);
    const double spread = GENERATE(1, 10, 1000);
    const double seconds = GENERATE(2, 10);
    std::mt19937 random(count + GENERATE(0, 100));
    std::vector<Model> models;
    for (std::size_t i = 0; i < count; ++i) {
        const double slowness = i < 2 ? static_cast<double>(i) : static_cast<double>(random()) / 0x1p32;
        models.push_back({.rate = 5e8 / std::pow(spread, slowness),
                          .latency = 1e-4 * static_cast<double>(1 + random() % 5)});
    }
    const Simulation simulation(models, static_cast<std::uint64_t>(total_rate(models) * seconds) + 1);
    CAPTURE(count, spread, seconds);
    CHECK(simulation.now < 1.03 * seconds);
    CHECK(simulation.longest_launch < 1.2 * launch_seconds);
}

TEST_CASE("a device that halves its speed is followed") {
    const std::size_t count = GENERATE(2, 8);
    const double when = GENERATE(0.3, 1.0, 1.7, 1.95);
    std::vector<Model> models(count, {.rate = 1e8, .latency = 2e-4});
    models[0].halves_at = when;
    const double ideal = when + (2 - when) * static_cast<double>(count) / (static_cast<double>(count) - 0.5);
    CHECK(Simulation(models, count * 200'000'000).now < 1.03 * ideal);
}

TEST_CASE("the photons of a device that dies run again on the others") {
    const std::size_t count = GENERATE(2, 5, 64);
    std::vector<Model> models(count, {.rate = 1e8, .latency = 2e-4});
    models[1].dies_at = GENERATE(0.0, 0.5, 1.9);
    const Simulation simulation(models, count * 200'000'000 + 3);
    CHECK(simulation.merged[1].empty());
    CHECK(simulation.now < 1.03 * 2 * static_cast<double>(count) / static_cast<double>(count - 1));
}

TEST_CASE("a device that is not ready costs nothing") {
    const double ready_at = GENERATE(1.99, 60.0);
    CHECK(Simulation({{.rate = 1e8}, {.rate = 1e5, .ready_at = ready_at}}, 200'000'000).now < 2.02);
}

TEST_CASE("a slow device that stalls is not waited for") {
    CHECK(Simulation({{.rate = 1e8}, {.rate = 1e5, .latency = 500}}, 200'000'000).now < 2.02);
}

TEST_CASE("fixed shares are kept, and tiny jobs are done") {
    const Simulation shared({{.rate = 1e6}, {.rate = 1e6}}, 1'000'003, {1, 9});
    CHECK(shared.merged[0].size() == 100'000);
    CHECK(shared.merged[1].size() == 900'003);
    CHECK(Simulation(std::vector<Model>(8, {.rate = 1e6}), 1).now < 0.01);
    CHECK(Simulation({{.rate = 1e6, .dies_at = 0.1}, {.rate = 1e6}}, 1'000'003, {1, 1}).merged[1].size() ==
          1'000'003);
}
