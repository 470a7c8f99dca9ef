// One result, however the photons are divided, whatever the devices are like and whatever befalls them.

#include <atomic>
#include <future>

#include "base/errors.hpp"
#include "same_bits.hpp"
#include "support/simulate.hpp"

using namespace mcsim;

namespace {

constexpr std::uint64_t prime_count = 30'011;  // a prime

/// Odd sizes, gates that cut photons off, a step of index, and Jacobians: every tally is in use.
Scene busy_scene() {
    return scene_of(R"({
        "Session": {"Photons": 1, "RNGSeed": 5, "OutputType": "J", "SaveDataMask": "DSPMXVW"},
        "Forward": {"T0": 0, "T1": 2.4e-10, "Dt": 2e-11},
        "Domain": {"OriginType": 1, "Media": [[0, 0, 1, 1], [0.4, 2, 0.5, 1.37], [0.02, 30, 0.9, 1.6]]},
        "Optode": {"Source": {"Pos": [7.5, 6, -2], "Dir": [0, 0, 1]},
                   "Detector": [{"Pos": [8, 6, 0], "R": 2}, {"Pos": [4, 6, 0], "R": 2}]},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [15, 12, 9]}}, {"Sphere": {"Tag": 2, "O": [7, 6, 4], "R": 3}}]})");
}

struct Outcome {
    Result result;
    RunRecord record;
};

Outcome run_on(const DeviceRequest& request, const std::vector<double>& shares = {},
               std::uint64_t count = prime_count) {
    Engine engine(open_devices(request), {shares, true});
    return {simulate(engine, busy_scene(), count), engine.record()};
}

/// Call this before a spy is made.
const Result& on_one_device() {
    static const Result result = run_on({"1"}).result;
    return result;
}

}  // namespace

TEST_CASE("two devices give one device's bits") {
    REQUIRE(list_devices(0).size() >= 2);
    const Result& expected = on_one_device();
    REQUIRE(expected.summary["photons"] == prime_count);
    REQUIRE(expected.summary["detected"] > 2048);  // more than a CPU lets wait, so launches end early
    REQUIRE(expected.summary["energy"]["expired"] > 0);
    const bool shared_contexts = GENERATE(true, false);
    const DriverSpy spy;
    check_same(run_on({"11", 0, shared_contexts}).result, expected);
    CHECK(spy.contexts.size() == (shared_contexts ? 1 : 2));

    const Outcome uneven = run_on({"11", 0, shared_contexts}, {1, 9});
    check_same(uneven.result, expected);
    CHECK(uneven.record.devices[0].photons == 3001);
    CHECK(uneven.record.devices[1].photons == 27'010);
}

TEST_CASE("no buffer or kernel reaches two queues, and none is made after its device's first launch") {
    const DriverSpy spy;
    run_on({"11"}, {1, 1});
    REQUIRE(spy.first_launch.size() == 2);
    REQUIRE(spy.objects.size() > 40);
    for (const DriverSpy::Object& object : spy.objects) {
        CHECK(object.queues.size() <= 1);
        if (object.is_buffer) {
            REQUIRE(object.queues.size() == 1);
            CHECK(object.created < spy.first_launch.at(*object.queues.begin()));
        }
    }
}

TEST_CASE("a GPU's schedule, words and bricks give a CPU's bits") {
    const Result& expected = on_one_device();
    DriverSpy spy;
    spy.as_gpu = true;
    spy.without_long_atomics = GENERATE(false, true);
    check_same(run_on({"1"}).result, expected);
    CHECK(was_built_with(spy, "-DLOCKSTEP=1"));
    CHECK(was_built_with(spy, spy.without_long_atomics ? "-DBRICKS=1" : "-DLONG_WORDS=1"));
}

TEST_CASE("gates that do not fit in a buffer run in groups") {
    const Result& expected = on_one_device();
    DriverSpy spy;
    spy.as_gpu = spy.without_long_atomics = GENERATE(false, true);
    spy.largest_buffer = 4'000'000;
    const Outcome outcome = run_on({"11"}, {1, 2});
    check_same(outcome.result, expected);
    CHECK(outcome.record.devices[0].sections == 3);
}

TEST_CASE("Jacobians that need more passes than the volume does") {
    Scene scene = busy_scene();
    scene.time = {0, 2.4e-10, 1};
    scene.recording.errors = false;
    scene.recording.curve_bins = 1;
    scene.detectors.resize(12, scene.detectors[0]);
    const auto run = [&](std::uint64_t largest_buffer) {
        DriverSpy spy;
        spy.largest_buffer = largest_buffer;
        Engine engine(open_devices({"1"}), {});
        return Outcome{simulate(engine, scene, 2000), engine.record()};
    };
    const Outcome grouped = run(600'000);
    CHECK(grouped.record.devices[0].sections > 1);
    check_same(grouped.result, run(0).result);
}

TEST_CASE("a scene that cannot fit is refused with the memory that it needs") {
    DriverSpy spy;
    spy.largest_buffer = 300'000;
    CHECK_THROWS_MATCHES(
        run_on({"1"}), InputError, Catch::Matchers::Predicate<InputError>([](const InputError& error) {
            return ContainsSubstring("too little device memory: this scene needs").match(error.what());
        }));
}

TEST_CASE("a device may fail at any stage") {
    const Result& expected = on_one_device();
    using Stage = std::pair<std::string, int>;  // the call that fails, and how many of them pass first
    const Stage stage = GENERATE(Stage{"build", 0}, Stage{"fill", 0}, Stage{"tally_photons", 3},
                                 Stage{"read", 8}, Stage{"sense_photons", 1}, Stage{"pack_tiles", 2});
    CAPTURE(stage.first);
    DriverSpy spy;
    std::atomic<int> seen = 0;
    spy.before = [&](const std::string& call, int device) {
        return device == 1 && call == stage.first && seen++ >= stage.second ? -5 : 0;
    };
    const Outcome outcome = run_on({"11"}, {1, 1});
    check_same(outcome.result, expected);
    CHECK(outcome.record.devices[0].photons == prime_count);
    REQUIRE(outcome.record.warnings.size() == 1);
    CHECK_THAT(outcome.record.warnings[0], ContainsSubstring("device 2") && ContainsSubstring("runs again"));
}

TEST_CASE("the run fails when its last device does") {
    DriverSpy spy;
    spy.before = [](const std::string& call, int /*device*/) { return call == "sense_photons" ? -5 : 0; };
    CHECK_THROWS_AS(run_on({"11"}), RunError);
}

TEST_CASE("the run does not wait for a device that is still compiling, or that hangs") {
    const Result& expected = on_one_device();
    const bool compiling = GENERATE(true, false);
    DriverSpy spy;
    std::promise<void> release;
    std::atomic<int> launches = 0;
    spy.before = [&, released = release.get_future().share()](const std::string& call, int device) {
        if (device == 1 && (compiling ? call == "build" : call == "tally_photons" && ++launches == 2)) {
            released.wait();
        }
        return 0;
    };
    Engine engine(open_devices({"11"}), {.portable = true});
    const Result result = simulate(engine, busy_scene(), prime_count);
    release.set_value();
    check_same(result, expected);
    CHECK(engine.record().devices[0].photons == prime_count);
}

TEST_CASE("a driver that makes devices take turns is found out") {
    DriverSpy spy;
    spy.takes_turns = GENERATE(false, true);
    const RunRecord record = run_on({"11"}, {1, 1}, 5 * prime_count).record;
    CHECK(record.took_turns() == spy.takes_turns);
}

TEST_CASE("a run stopped at any moment and taken up again gives the same bits") {
    const Scene scene = busy_scene();
    Engine engine(open_devices({"11"}), {.portable = true});
    const Result expected = simulate(engine, scene, 5 * prime_count);
    const RangeSet all({0, 5 * prime_count});
    Tallies tallies(scene);
    int rounds = 0;
    for (; tallies.photons() < all.size(); ++rounds) {
        tallies.add(
            engine.run(all.without(tallies.done[scene.seed]), [](std::uint64_t done) { return done == 0; }));
    }
    CHECK(rounds > 1);
    check_same(result_of(scene, tallies), expected);
}

TEST_CASE("a sweep compiles once and uploads its volume once") {
    const Scene scene = scene_of("cube60b", R"({"Domain": {"Wavelengths": [700, 800], "Media": [[0, 0, 1, 1],
        {"mua": [0.5, 1], "mus": 1, "g": 0, "n": [1, 1.4]}]}, "Session": {"DoSaveError": false}})");
    const DriverSpy spy;
    Engine engine(open_devices({"1"}), {});
    std::vector<std::size_t> written;
    for (std::size_t wavelength = 0; wavelength < 2; ++wavelength) {
        engine.load(scene, wavelength);
        engine.run(RangeSet({0, 10}), nullptr);
        written.push_back(spy.written_bytes);
    }
    CHECK(spy.build_options.size() == 1);
    CHECK(written[0] > scene.volume->voxels());
    CHECK(written[1] - written[0] < scene.volume->voxels() / 10);
}

TEST_CASE("portable arithmetic gives the bits that a GPU gave") {
    // Measured on an NVIDIA H200, on PoCL 3.1 and 5.0, and on the GPU and PoCL together. A change to the
    // kernel that moves this hash must raise transport_version.
    REQUIRE(transport_version == 1);
    Engine engine(open_devices({"11"}), {.portable = true});
    CHECK(simulate(engine, scene_of("cubesph60b"), 100'003).summary["tally_hash"] == "b4a7c1b74164eac4");
}
