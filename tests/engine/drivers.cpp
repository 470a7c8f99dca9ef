// Drivers that promise less, compile less or run slower than PoCL does.

#include <atomic>

#include "base/errors.hpp"
#include "jobs/selftest/selftest.hpp"
#include "same_bits.hpp"
#include "support/scratch.hpp"
#include "support/simulate.hpp"
#include "tally/state.hpp"

using namespace mcsim;

namespace {

constexpr std::uint64_t slab_photons = 3000;

/// A slab so dark that the light which it transmits is around the smallest normal float, 1e-38.
Scene dark_slab() {
    return scene_of(
        R"({"Session": {"Photons": 1, "RNGSeed": 5, "BCFlags": "______000001", "DoMismatch": false},
        "Domain": {"OriginType": 1, "Media": [[0, 0, 1, 1], [8, 0.5, 0.8, 1]]},
        "Optode": {"Source": {"Pos": [10, 10, 0], "Dir": [0, 0, 1]}},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [20, 20, 10]}}]})");
}

struct SlabRun {
    Tallies tallies;
    RunRecord record;
};

SlabRun run_slab() {
    Engine engine(open_devices({"1"}), {.portable = true});
    engine.load(dark_slab(), 0);
    return {engine.run(RangeSet({0, slab_photons}), nullptr), engine.record()};
}

/// Call this before a spy is made.
std::uint64_t plain_digest() {
    static const std::uint64_t digest = state_digest(run_slab().tallies);
    return digest;
}

/// While it lives, programs are built afresh and stay out of the shared cache.
struct OwnCache {
    OwnCache() { setenv("MCSIM_CACHE_DIR", scratch.folder().c_str(), 1); }
    ~OwnCache() { setenv("MCSIM_CACHE_DIR", before.c_str(), 1); }

    const char* const set = std::getenv("MCSIM_CACHE_DIR");
    const std::string before = set != nullptr ? set : "";
    const Scratch scratch;
};

bool has(const std::string& options, const char* option) {
    return options.find(option) != std::string::npos;
}

}  // namespace

TEST_CASE("portable records are the same whether or not a device keeps subnormal numbers") {
    const std::uint64_t expected = plain_digest();
    const OwnCache cache;
    DriverSpy spy;
    spy.on_build = [](std::string& options) {
        const std::string flush = "-cl-denorms-are-zero";
        options.erase(options.find(flush), flush.size());
        return true;
    };
    const Tallies tallies = run_slab().tallies;
    const auto weighs = [](const DetectedPhoton& photon) { return photon.weight > 0; };
    REQUIRE(std::ranges::count_if(tallies.records.photons, weighs) > 100);
    REQUIRE(!std::ranges::all_of(tallies.records.photons, weighs));
    CHECK(state_digest(tallies) == expected);
}

TEST_CASE("a driver that does not promise exact division is tested for it") {
    const std::uint64_t expected = plain_digest();
    DriverSpy spy;
    spy.without_exact_division = true;
    CHECK(state_digest(run_slab().tallies) == expected);

    const OwnCache cache;
    spy.with_inexact_roots = true;
    CHECK_THROWS_WITH(run_slab(),
                      ContainsSubstring("failed to give in a test") && ContainsSubstring("--math fast"));
}

TEST_CASE("the selftest fails a device that computes wrongly, or that cannot compile") {
    const OwnCache cache;
    DriverSpy spy;
    std::string text;
    const auto passes = [&] {
        return run_selftest(open_devices({"1"}), false,
                            [&](const std::string& line) { text += line + "\n"; });
    };
    SECTION("loose arithmetic") {
        spy.on_build = [](std::string& options) {
            options += " -cl-fast-relaxed-math";
            return true;
        };
        CHECK_FALSE(passes());
        CHECK_THAT(text, ContainsSubstring("FAILED  the bits of"));
    }
    SECTION("no kernel") {
        spy.on_build = [](std::string& /*options*/) { return false; };
        CHECK_FALSE(passes());
        CHECK_THAT(text, ContainsSubstring("did not compile") && ContainsSubstring("FAILED 6 of 6"));
    }
}

TEST_CASE("a GPU that cannot compile its fastest kernel runs a plainer one") {
    const std::uint64_t expected = plain_digest();
    const OwnCache cache;
    DriverSpy spy;
    spy.as_gpu = spy.as_nvidia = true;
    spy.on_build = [](std::string& options) { return !has(options, "-DHOTSPOT=1"); };
    const SlabRun outcome = run_slab();
    CHECK(state_digest(outcome.tallies) == expected);
    REQUIRE(outcome.record.warnings.size() == 1);
    CHECK_THAT(outcome.record.warnings[0],
               ContainsSubstring("plainer") && ContainsSubstring("did not compile"));

    // Nothing is known of its speed at first, and a display's watchdog allows 2 s.
    CHECK(spy.step_budgets.at(0) <= 5000);
    CHECK(spy.waits >= spy.step_budgets.size());
}

TEST_CASE("the CPU takes over from a GPU that can compile no kernel") {
    const std::uint64_t expected = plain_digest();
    const OwnCache cache;
    DriverSpy spy;
    spy.only_first_as_gpu = true;
    spy.on_build = [](std::string& options) { return !has(options, "-DLOCKSTEP=1"); };
    const SlabRun outcome = run_slab();
    CHECK(state_digest(outcome.tallies) == expected);
    REQUIRE(outcome.record.devices.size() == 2);
    CHECK(outcome.record.devices[1].photons == slab_photons);
    CHECK_THAT(outcome.record.warnings.back(), ContainsSubstring("the run is on the CPU"));

    const OwnCache another_cache;
    spy.on_build = [](std::string& /*options*/) { return false; };
    CHECK_THROWS_WITH(run_slab(), ContainsSubstring("no device is left"));
}

TEST_CASE("a run that is abandoned ends with what was merged") {
    // Between mirrors these photons would run for minutes.
    Scene scene = dark_slab();
    scene.boundaries.faces.fill(Face::mirror);
    scene.time.step = 5;
    scene.media[1].mus = 500;
    DriverSpy spy;
    std::atomic<bool> abandoned = false;
    Engine engine(open_devices({"1"}),
                  {.portable = true, .abandoned = [&] { return abandoned.exchange(true); }});
    engine.load(scene, 0);
    const auto until_started = [&](std::uint64_t /*done*/) {
        const std::lock_guard lock(spy.mutex);
        return spy.step_budgets.empty();
    };
    CHECK(engine.run(RangeSet({0, slab_photons}), until_started).photons() == 0);

    engine.load(dark_slab(), 0);
    CHECK(engine.run(RangeSet({0, slab_photons}), nullptr).photons() == slab_photons);
}
