// Guided transport: its bits do not depend on how families are run, nor its mean on the map.

#include <future>
#include <random>

#include "analysis/error_goal.hpp"
#include "engine/worker.hpp"
#include "same_bits.hpp"
#include "support/simulate.hpp"

using namespace mcsim;

namespace {

/// The far detector gets about 1e-5 of the light, so its photons have split many times.
Scene far_scene(const std::string& overlay = "{}") {
    return scene_of(R"({
        "Session": {"Photons": 1, "RNGSeed": 5, "OutputType": "J", "SaveDataMask": "DSPMXV", "Guide": true},
        "Forward": {"T0": 0, "T1": 1e-9, "Dt": 1e-9},
        "Domain": {"OriginType": 1, "Media": [[0, 0, 1, 1], [0.1, 2, 0.5, 1.37], [0.02, 3, 0.9, 1.6]]},
        "Optode": {"Source": {"Pos": [4.5, 6, -2], "Dir": [0, 0, 1]},
                   "Detector": [{"Pos": [8, 6, 0], "R": 2}, {"Pos": [19, 6, 0], "R": 2}]},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [23, 12, 9]}}, {"Sphere": {"Tag": 2, "O": [11, 6, 4], "R": 3}}]})",
                    overlay);
}

Result run_guided(const Scene& scene, const char* devices, std::uint64_t photons) {
    Engine engine(open_devices({devices}), {.portable = true});
    return simulate(engine, scene, photons);
}

/// With the map's bytes changed by `spoil`.
Result run_with_map(const Scene& scene, std::uint64_t photons,
                    const std::function<void(ImportanceMap&)>& spoil) {
    const auto packed = std::make_shared<KernelScene>(scene, std::make_shared<WalkGrid>(scene));
    spoil(packed->map);
    const Devices devices = open_devices({"1"});
    std::packaged_task<Tallies()> task([&] {
        Worker worker(*devices[0], packed, true);
        std::optional<Range> range = Range{0, photons};
        const auto never = [] { return false; };
        worker.run({[&] { return std::exchange(range, std::nullopt); }, [](std::uint64_t, double) {}, never});
        return worker.collect(never);
    });
    auto result = task.get_future();
    devices[0]->post([&] { task(); });
    Tallies tallies = result.get();
    tallies.done[scene.seed].add({0, photons});
    return result_of(scene, tallies);
}

}  // namespace

TEST_CASE("families give the same bits in lanes, in lockstep and on two devices, and with few records") {
    const Scene scene = far_scene(R"({"Session": {"MaxDetPhoton": 2500}})");
    const Result expected = run_guided(scene, "1", 20'011);
    REQUIRE(expected.summary["detected"] >
            4096);  // more than a CPU lets wait, so launches end within families
    REQUIRE(expected.summary["records"] > 2000);
    check_same(run_guided(scene, "11", 20'011), expected);
    DriverSpy spy;
    spy.as_gpu = true;
    std::atomic<int> sharings = 0;
    spy.before = [&](const std::string& call, int /*device*/) {
        sharings += call == "share_copies" ? 1 : 0;
        return 0;
    };
    check_same(run_guided(scene, "1", 20'011), expected);
    CHECK(was_built_with(spy, "-DLOCKSTEP=1"));
    CHECK(sharings > 1);
}

TEST_CASE("with a bad map the signal is still right, or the run warns") {
    const Scene scene = far_scene();
    const Json right = run_guided(scene, "1", 200'000).summary["detectors"][1];
    const std::string fault = GENERATE("noise", "a hole at the detector", "a wall", "back to front");
    const Json summary =
        run_with_map(scene, 100'000, [&](ImportanceMap& map) {
            std::mt19937 random(1);
            for (std::size_t cell = 0; cell < map.params.slice_cells; ++cell) {
                const std::size_t x = cell % map.params.stride_y;
                std::uint8_t& steps = map.steps[cell];
                if (fault == "noise") {
                    steps = std::max<int>(steps + static_cast<int>(random() % 13) - 6, 0);
                } else if (fault == "back to front") {
                    steps = std::max<int>(20 - static_cast<int>(x), 0);
                } else if (fault == "a wall" ? x == 14 : x > 15 && cell < map.params.stride_z) {
                    steps = 0;
                }
            }
        }).summary;
    const Json& got = summary["detectors"][1];
    const double error = std::hypot(got["signal_error"].get<double>(), right["signal_error"].get<double>());
    const bool warned = summary["warnings"].dump().find("detector 2 had") != std::string::npos;
    CAPTURE(fault, got["signal"], right["signal"], error, summary["warnings"]);
    CHECK((warned || std::abs(got["signal"].get<double>() - right["signal"].get<double>()) < 4.5 * error));
    CHECK((!warned || fault != "noise"));
    CHECK(error < (warned ? 1 : 0.1) * right["signal"].get<double>());
}

TEST_CASE("a guided run stops with the margin that each signal's error needs") {
    const Scene scene = far_scene(R"({"Optode": {"Detector": [{"Pos": [4.5, 6, 0], "R": 5},
                                                              {"Pos": [19, 6, 0], "R": 2}]}})");
    Engine engine(open_devices({"1"}), {.portable = true});
    engine.load(scene, 0);
    const Tallies tallies = engine.run(RangeSet({0, 40'000}), nullptr);
    const auto meets = [&](const char* subject, double margin) {
        const double error = ErrorGoal(scene, "1%", subject).measure(scene, tallies).value_or(0);
        const ErrorGoal goal(scene, std::to_string(error * margin), subject);
        return goal.is_met(goal.measure_to_stop(scene, tallies));
    };
    // The bright signal's error is from 32 batches, and the far one's from 4,096 sums of families.
    CHECK_FALSE(meets("detectors:1", 1.1));
    CHECK(meets("detectors:1", 1.15));
    CHECK(meets("detectors:2", 1.03));
}
