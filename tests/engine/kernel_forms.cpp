// The forms that the kernel takes for speed change no bit. A CPU walks in lanes, and a GPU in lockstep.

#include <random>

#include "engine/memory_plan.hpp"
#include "same_bits.hpp"
#include "support/simulate.hpp"

using namespace mcsim;

namespace {

Result run_in_form(const Scene& scene, bool as_gpu, std::initializer_list<const char*> options) {
    DriverSpy spy;
    spy.as_gpu = spy.as_nvidia = as_gpu;
    Engine engine(open_devices({"1"}), {.portable = true});
    Result result = simulate(engine, scene, 30'011);
    for (const std::string option : options) {
        CAPTURE(option);
        CHECK(was_built_with(spy, option));
    }
    return result;
}

/// Light reaches beyond the hotspot on every side, fades into the finer planes, and wraps the hottest words.
Scene hotspot_scene(const std::string& source, const std::string& gate) {
    return scene_of(R"({
        "Session": {"Photons": 1, "RNGSeed": 5, "BCFlags": "c__c__"}, "Forward": {"T0": 0, "T1": 4e-10, "Dt": )" +
                    gate + R"(},
        "Domain": {"OriginType": 1, "Media": [[0, 0, 1, 1], [0.15, 0.5, 0.8, 1.37], [1, 2, 0, 1.6]]},
        "Optode": {"Source": {)" +
                    source + R"(}, "Detector": [{"Pos": [3, 30, 0], "R": 4}]},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [39, 41, 17]}}, {"Sphere": {"Tag": 2, "O": [9, 30, 6], "R": 5}}]})");
}

}  // namespace

TEST_CASE("the hotspot changes no bit, wherever the source points") {
    const auto [source, gate] =
        GENERATE(table<std::string, std::string>({{R"("Pos": [2.5, 35, -2], "Dir": [0, 0, 1])", "4e-10"},
                                                  {R"("Pos": [39, 3.5, 7], "Dir": [-1, 0, 0.2])", "4e-10"},
                                                  {R"("Pos": [20, 20, 9], "Dir": [0.1, 1, 0])", "4e-10"},
                                                  {R"("Pos": [2.5, 35, -2], "Dir": [0, 0, 1])", "4e-11"}}));
    CAPTURE(source);
    const Scene scene = hotspot_scene(source, gate);
    check_same(run_in_form(scene, true, {"-DHOTSPOT=1", "-DFIXED_RAY=1", "-DLANES=1"}),
               run_in_form(scene, false, {"-DHOTSPOT=0", "-DFIXED_RAY=0", "-DLANES=32"}));
}

TEST_CASE("the small hotspot changes no bit of a tally that is too large for the cache") {
    const std::string source =
        GENERATE(R"("Pos": [2.5, 35, -2], "Dir": [0, 0, 1])", R"("Pos": [39, 3.5, 7], "Dir": [-1, 0, 0.2])");
    CAPTURE(source);
    const Scene scene = hotspot_scene(source, "4e-12");
    check_same(run_in_form(scene, true, {"-DHOTSPOT=1", "-DBRICKS=1"}),
               run_in_form(scene, false, {"-DHOTSPOT=0"}));
}

TEST_CASE("patterns give the same bits side by side as in sheets of their own") {
    const int patterns = GENERATE(2, 3, 5);
    CAPTURE(patterns);
    std::mt19937 random(patterns);
    std::string data = "1";
    for (int i = 1; i < 6 * patterns; ++i) {
        data += std::array{", 0", ", 1", ", -0.5", ", 1e-4"}[random() % 4];
    }
    // The dense sphere has segments too long to be pooled.
    const Scene scene =
        scene_of(R"({
        "Session": {"Photons": 1, "RNGSeed": 5, "DoSaveRef": true}, "Forward": {"T0": 0, "T1": 3e-10, "Dt": 1e-10},
        "Domain": {"OriginType": 1, "Media": [[0, 0, 1, 1], [0.1, 1, 0.8, 1.37], [1, 2, 0, 1.6]]},
        "Optode": {"Source": {"Type": "pattern", "Pos": [1, 1, 0], "Dir": [0, 0, 1], "Param1": [9, 0, 0, 3],
                              "Param2": [0, 6, 0, 2], "SrcNum": )" +
                 std::to_string(patterns) + R"(, "Pattern": {"Nx": 3, "Ny": 2, "Data": [)" + data + R"(]}}},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [11, 9, 7]}}, {"ZLayers": [[1, 1, 0]]}, {"Sphere": {"Tag": 2, "O": [7, 6, 4], "R": 2}}]})");
    check_same(run_in_form(scene, true, {"-DINTERLEAVED=1"}), run_in_form(scene, false, {"-DINTERLEAVED=0"}));
}

TEST_CASE("patterns that have no room to lie side by side go in bricks") {
    const Scene scene = scene_of(R"({
        "Session": {"Photons": 1}, "Domain": {"OriginType": 1, "Media": [[0, 0, 1, 1], [0.1, 1, 0.8, 1.37]]},
        "Optode": {"Source": {"Type": "pattern", "Pos": [1, 1, 0], "Dir": [0, 0, 1], "Param1": [9, 0, 0, 1],
            "Param2": [0, 6, 0, 1], "SrcNum": 5, "Pattern": {"Nx": 1, "Ny": 1, "Data": [1, 2, 3, 4, 5]}}},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [100, 100, 100]}}]})");
    const KernelScene packed(scene, std::make_shared<WalkGrid>(scene));
    DeviceInfo gpu{.type = "GPU", .compute_units = 8};
    gpu.long_atomics = true;
    gpu.ptx_capability = 75;
    std::set<bool> outcomes;
    for (gpu.memory = 400 << 20; gpu.memory < 8ULL << 30; gpu.memory += gpu.memory / 16) {
        gpu.largest_buffer = gpu.memory;
        const MemoryPlan plan(packed, gpu);
        CHECK(plan.interleaved != plan.form.bricks);
        CHECK(plan.total_bytes <= gpu.memory);
        outcomes.insert(plan.interleaved);
    }
    CHECK(outcomes.size() == 2);
}

TEST_CASE("records made in the first pass are those of a second") {
    const auto [session, domain, source] = GENERATE(table<std::string, std::string, std::string>(
        {{R"(, "MinEnergy": 0.5, "OutputType": "J", "MaxDetPhoton": 9000)", "", ""},
         {R"(, "OutputType": "L")", R"(, "Surfaces": "smooth")", ""},
         {R"(, "OutputType": "L")", "",
          R"(, "Type": "pattern", "Param1": [2, 0, 0, 2], "Param2": [0, 2, 0, 2],
               "Pattern": {"Nx": 2, "Ny": 2, "Data": [0, 1, 1, 1]})"},
         {"", R"(, "MieScatter": [{"mua": 0.05, "radius": 0.3, "rho": 0.003, "nsph": 1.59, "nmed": 1.33},
                                  {"mua": 0.5, "radius": 0.1, "rho": 0.3, "nsph": 1.59, "nmed": 1.4}])",
          R"(, "WaveLength": 633, "IQUV": [1, 1, 0, 0])"}}));
    CAPTURE(session, domain);
    const Scene scene = scene_of(R"({
        "Session": {"Photons": 1, "RNGSeed": 5, "BCFlags": "______111111", "SaveDataMask": "DSPMXVW")" +
                                 session + R"(}, "Forward": {"T0": 0, "T1": 4e-10, "Dt": 2e-10},
        "Domain": {"OriginType": 1, "Media": [[0, 0, 1, 1], [0.05, 2, 0.8, 1.37], [0.5, 3, 0, 1.6]])" +
                                 domain + R"(},
        "Optode": {"Source": {"Pos": [5.5, 6, 0], "Dir": [0, 0, 1])" +
                                 source + R"(}},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [11, 12, 7]}}, {"Sphere": {"Tag": 2, "O": [7, 6, 3], "R": 2}}]})");
    const Result expected = run_in_form(scene, true, {"-DONE_PASS=0"});
    REQUIRE(expected.summary["detected"] > 10'000);
    check_same(run_in_form(scene, false, {"-DONE_PASS=1"}), expected);
}

TEST_CASE("each voxel's properties give the same bits as two numbers and as four") {
    // Odd sizes leave bricks half filled. No light reaches the voxels beyond the gap.
    Scene scene = scene_of(R"({
        "Session": {"Photons": 1, "RNGSeed": 5, "BCFlags": "_c__c_"}, "Forward": {"T0": 0, "T1": 2e-10, "Dt": 1e-10},
        "Domain": {"OriginType": 1, "Media": [[0, 0, 1, 1], [0.1, 1, 0.5, 1.37]]},
        "Optode": {"Source": {"Pos": [4.5, 3.5, 0], "Dir": [0, 0, 1]}},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [9, 7, 13]}}, {"ZSlabs": {"Tag": 0, "Bound": [10, 12]}}]})");
    const auto volume = std::make_shared<Volume>(*scene.volume);
    std::mt19937 random(1);
    std::uniform_real_distribution<float> factor(0.1F, 2);
    for (std::size_t voxel = 0; voxel < volume->voxels(); ++voxel) {
        volume->optics.push_back({0.1F * factor(random), factor(random), 0.5F, 1.37F});
    }
    scene.volume = volume;
    const Result expected = run_in_form(scene, false, {"-DVOXEL_OPTICS=2", "-DLANES=32"});
    REQUIRE(expected.summary["energy"]["absorbed"] > 0.1);
    check_same(run_in_form(scene, true, {"-DVOXEL_OPTICS=2", "-DLOCKSTEP=1"}), expected);
    volume->optics.back().g = 0.9F;
    check_same(run_in_form(scene, false, {"-DVOXEL_OPTICS=4"}), expected);
}

TEST_CASE("a beam meets the properties of the very voxels that it crosses") {
    const int axis = GENERATE(0, 1, 2);
    Scene scene = scene_of(R"({
        "Session": {"Photons": 1, "RNGSeed": 5, "DoMismatch": false}, "Forward": {"T0": 0, "T1": 2e-10, "Dt": 1e-10},
        "Domain": {"OriginType": 1, "Media": [[0, 0, 1, 1], [0.1, 0, 0, 1]]},
        "Optode": {"Source": {"Pos": [2.5, 3.5, 1.5], "Dir": [)" +
                           std::string(std::array{"1, 0, 0", "0, 1, 0", "0, 0, 1"}[axis]) + R"(]}},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [9, 7, 6]}}]})");
    const auto volume = std::make_shared<Volume>(*scene.volume);
    std::mt19937 random(1);
    std::uniform_real_distribution<float> mua(0, 0.5F);
    for (std::size_t voxel = 0; voxel < volume->voxels(); ++voxel) {
        volume->optics.push_back({mua(random), 0, 0, 1});
    }
    scene.volume = volume;
    std::array<std::size_t, 3> at{2, 3, 1};
    double depth = -0.5 * volume->optics[volume->index(at[0], at[1], at[2])].mua;
    for (; at[axis] < volume->size[axis]; ++at[axis]) {
        depth += volume->optics[volume->index(at[0], at[1], at[2])].mua;
    }
    const double escaped = run_in_form(scene, false, {"-DBRICKS=1"}).summary["energy"]["escaped"];
    CHECK(std::abs(escaped - std::exp(-depth)) < 1e-5);
}

TEST_CASE("the kernel's checks pass on a sound scene, and notice a weight that grows") {
    DriverSpy spy;
    spy.on_build = [](std::string& options) {
        options.replace(options.find("-DCHECKS="), 10, "-DCHECKS=1");
        return true;
    };
    Scene scene = scene_of(R"({
        "Session": {"Photons": 1, "RNGSeed": 5, "MinEnergy": 0.9}, "Forward": {"T0": 0, "T1": 4e-10, "Dt": 4e-10},
        "Domain": {"OriginType": 1, "Media": [[0, 0, 1, 1], [0.1, 3, 0.8, 1.37]]},
        "Optode": {"Source": {"Pos": [4, 4, -1], "Dir": [0, 0, 1]}},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [9, 9, 9]}}]})");
    Engine engine(open_devices({"1"}), {});
    engine.load(scene, 0);
    CHECK(engine.run(RangeSet({0, 2000}), nullptr).photons() == 2000);
    scene.media[1].mua = -0.2;  // which no input can have
    engine.load(scene, 0);
    CHECK_THROWS_WITH(engine.run(RangeSet({0, 2000}), nullptr), ContainsSubstring("check that a weight is"));
}
