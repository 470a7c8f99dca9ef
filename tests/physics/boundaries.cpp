// Faces, time, launching and detection, against answers worked out by hand.

#include <numbers>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "physics/bench.hpp"

using namespace mcsim;

TEST_CASE("a face's own rule beats the global one") {
    const Result result = run_box(
        {3, 3, 10}, "[0.1, 0, 0, 1.5]", 200'000,
        concat(R"({"Session": {"BCFlags": "aaaaar", "DoMismatch": )", GENERATE("true", "false"), "}}"));
    CHECK(energy(result, "faces/z+") == Approx(0.353164).margin(noise(result, "faces/z+")));
    CHECK(noise(result, "faces/z+") < 1e-3);
}

TEST_CASE("cyclic sides under a planar source make every depth even") {
    const Result result =
        run_box({8, 8, 20}, "[0.01, 10, 0.9, 1]", 50'000, R"({"Session": {"BCFlags": "cc_cc_"},
        "Domain": {"LengthUnit": 0.1},
        "Optode": {"Source": {"Type": "planar", "Pos": [0, 0, 0], "Param1": [8, 0, 0], "Param2": [0, 8, 0]}}})");
    const auto& fluence = values(result, "fluence");
    double squares = 0;
    for (std::size_t voxel = 0; voxel < fluence.size(); ++voxel) {
        const float* layer = &fluence[voxel / 64 * 64];
        squares += std::pow((fluence[voxel] - std::accumulate(layer, layer + 64, 0.0) / 64) /
                                values(result, "fluence_error")[voxel],
                            2);
    }
    // Student's t with 15 degrees of freedom has a mean square of 15 / 13.
    CHECK(squares / static_cast<double>(fluence.size()) == Approx(15.0 / 13).margin(0.35));
}

TEST_CASE("light from the centre reaches all eight corners alike") {
    const Result result = run_box({4, 4, 4}, "[0.1, 1, 0, 1]", 200'000,
                                  R"({"Optode": {"Source": {"Type": "isotropic", "Pos": [2, 2, 2]}}})");
    const std::array corners{0, 3, 12, 15, 48, 51, 60, 63};
    double mean = 0;
    double error = 0;
    for (const int corner : corners) {
        mean += values(result, "fluence")[corner] / 8;
        error += values(result, "fluence_error")[corner] / 8;
    }
    CHECK(mean > 40 * error);
    for (const int corner : corners) {
        CHECK(values(result, "fluence")[corner] == Approx(mean).margin(4 * error));
    }
}

TEST_CASE("gates add up to one long gate, and nothing is booked past the last") {
    const auto run = [](const char* window) { return run_box({30, 30, 30}, "[0, 10, 0, 1]", 3000, window); };
    const Result gated = run(R"({"Forward": {"T1": 1e-9, "Dt": 1e-10}})");
    const Result whole = run(R"({"Forward": {"T1": 1e-9, "Dt": 1e-9}})");
    const Result late = run(R"({"Forward": {"T0": 5e-10, "T1": 1e-9, "Dt": 1e-10}})");
    REQUIRE(gated.arrays.at("fluence").shape[0] == 10);
    CHECK(energy(gated, "expired") > 0.005);
    CHECK(total(gated, "fluence") == Approx(total(whole, "fluence")).epsilon(1e-7));
    const auto& all = values(gated, "fluence");
    CHECK(total(late, "fluence") == Approx(std::accumulate(all.begin() + 5 * 27'000, all.end(), 0.0)));
}

TEST_CASE("the window ends a photon exactly, even within one voxel") {
    const Result result = run_box({1, 1, 1}, "[0.01, 1, 0, 1.5]", 200, R"({"Domain": {"LengthUnit": 5000},
        "Forward": {"T1": 1e-9, "Dt": 1e-9}, "Optode": {"Source": {"Pos": [0.5, 0.5, 0.5]}}})");
    CHECK(energy(result, "expired") == Approx(std::exp(-0.01 * 1e-9 * light_speed_mm_per_s / 1.5)));
}

TEST_CASE("a photon that can never leave still ends") {
    const Result result = run_box({2, 2, 2}, "[0, 0, 0, 1]", 2,
                                  R"({"Session": {"BCFlags": "mmmmmm"}, "Forward": {"T1": 1, "Dt": 1}})");
    CHECK(energy(result, "expired") == 1);
    CHECK_THAT(result.summary["warnings"].dump(), ContainsSubstring("counted as expired"));
}

TEST_CASE("light that misses is reported, and a beam that always does is refused") {
    const Result result = run_box({20, 20, 20}, "[0.1, 0, 0, 1]", 2000,
                                  R"({"Optode": {"Source": {"Type": "disk", "Pos": [10, 10, -5],
        "Param1": [500, 0, 0, 0]}}})");
    CHECK(1 - energy(result, "missed") ==
          Approx(400 / (std::numbers::pi * 500 * 500)).margin(noise(result, "missed")));
    CHECK(total(result, "absorbed_energy") == Approx(-std::expm1(-2)));
    CHECK_THROWS_AS(run_box({20, 20, 20}, "[0.1, 0, 0, 1]", 10,
                            R"({"Optode": {"Source": {"Pos": [10, 10, -5], "Dir": [0, 0, -1]}}})"),
                    InputError);
}

TEST_CASE("a slanted ray leaps through empty voxels to the right place and time") {
    const Result result = run_box({64, 64, 64}, "[0, 0, 0, 1]", 10, R"({
        "Optode": {"Source": {"Pos": [5.25, 40, -4], "Dir": [3, -1, 6]}, "Detector": [{"Pos": [35, 30, 56], "R": 5}]},
        "Session": {"SaveDataMask": "DPX"}, "Domain": {"LengthUnit": 0.5},
        "Shapes": [{"Grid": {"Tag": 0, "Size": [64, 64, 64]}}, {"ZLayers": [51, 56, 1]}]})");
    REQUIRE(result.summary["detected"] == 10);
    CHECK(values(result, "detected/position")[0] == Approx(35.25 * 0.5));
    CHECK(values(result, "detected/position")[1] == Approx(30 * 0.5));
    CHECK(values(result, "detected/path")[0] == Approx(std::sqrt(46) * 0.5));
    CHECK(values(result, "detected/time")[0] * light_speed_mm_per_s == Approx(10 * std::sqrt(46) * 0.5));
}

TEST_CASE("a pattern's pixels weigh once") {
    const Result result = run_box({2, 2, 10}, "[0.1, 0, 0, 1]", 100'000,
                                  R"({"Optode": {"Source": {"Type": "pattern", "Pos": [0, 0, 0],
        "Param1": [2, 0, 0, 2], "Param2": [0, 1, 0, 1], "Pattern": {"Nx": 2, "Ny": 1, "Data": [1, 0.5]}}}})");
    for (const char* path : {"fluence", "escape/z+"}) {
        CHECK(values(result, path)[0] / values(result, path)[1] ==
              Approx(2).epsilon(4.5 * 2 / std::sqrt(100'000)));
    }
}

TEST_CASE("a three-dimensional pattern launches from its cells") {
    const Result result = run_box({2, 2, 2}, "[0, 0, 0, 1]", 20'000,
                                  R"({"Optode": {"Source": {"Type": "pattern3d", "Pos": [0, 0, 0],
        "Param1": [2, 2, 2, 0], "Pattern": {"Nx": 2, "Ny": 2, "Nz": 2, "Data": [0, 0, 3, 0, 0, 0, 0, 0]}}}})");
    CHECK(values(result, "fluence")[2] == Approx(0.5).margin(4.5 / std::sqrt(12 * 20'000)));
    CHECK(values(result, "fluence")[6] == Approx(1));
    CHECK(std::ranges::count(values(result, "fluence"), 0) == 6);
}

TEST_CASE("launch directions have the mean cosine of their law") {
    using Law = std::pair<const char*, double>;
    const Law law =
        GENERATE(Law{R"("Dir": [0, 0, 1, "-_Inf_"])", 2.0 / 3}, Law{R"("Dir": [0, 0, 1, "_NaN_"])", 0},
                 Law{R"("Dir": [0, 0, 1, 0], "AngleInverseCDF": [0, 0.25, 0.5])", 2 / std::numbers::pi},
                 Law{R"("Dir": [0, 0, 1, 1], "AngleInverseCDF": [0, 0.5])", 0.5},
                 Law{R"("NA": 0.6)", 2 * (1 - 0.512) / (3 * 0.36)});
    CAPTURE(law.first);
    const Result result = run_box({4, 4, 4}, "[0, 0, 0, 1]", 50'000,
                                  concat(R"({"Session": {"BCFlags": "______111111",
        "SaveDataMask": "DV"}, "Optode": {"Source": {"Pos": [2, 2, 2], )",
                                         law.first, "}}}"));
    double mean = 0;
    for (std::size_t row = 0; row < 50'000; ++row) {
        mean += values(result, "detected/direction")[3 * row + 2] / 50'000;
    }
    CHECK(mean == Approx(law.second).margin(4.5 * 0.58 / std::sqrt(50'000)));
}

TEST_CASE("in two dimensions light stays in the plane") {
    const Result result =
        run_box({1, 20, 20}, "[0.01, 1, 0.5, 1]", 5000, R"({"Optode": {"Source": {"Pos": [0, 10, 0]}}})");
    CHECK(energy(result, "faces/x-") + energy(result, "faces/x+") == 0);
    CHECK(energy(result, "faces/y-") > 0.02);
    CHECK(energy(result, "faces/y-") ==
          Approx(energy(result, "faces/y+")).margin(2 * noise(result, "faces/y+")));
}

TEST_CASE("paths and times are in mm and s") {
    const Result result = run_box({5, 5, 40}, "[0, 0, 0, 1.37]", 10, R"({"Domain": {"LengthUnit": 0.25},
        "Optode": {"Detector": [{"Pos": [2.5, 2.5, 40], "R": 1}]}})");
    CHECK(values(result, "detected/path").at(9) == Approx(10));
    CHECK(values(result, "detected/time").at(9) * 1e12 == Approx(45.70).margin(0.005));
}

TEST_CASE("totals count every detected photon, and the lowest numbers keep their records") {
    const Result result = run_box({3, 3, 2}, "[0, 0, 0, 1]", 2'000'000,
                                  R"({"Optode": {"Detector": [{"Pos": [1.5, 1.5, 2], "R": 1}]}})");
    CHECK(result.summary["detected"] == 2'000'000);
    CHECK(result.summary["detectors"][0]["signal"] == 1);
    CHECK(result.summary["records"] == 1'000'000);
    CHECK(result.arrays.at("detected/photon").as<std::uint64_t>().back() == 999'999);
    CHECK_THAT(result.summary["warnings"].dump(),
               ContainsSubstring("1000000 detected photons have no record"));
}

TEST_CASE("records are sane: paths within the window, counts near mus x path, directions outward") {
    const Result result =
        run_box({60, 60, 60}, "[0.1, 25, 0.9, 1.37]", 4000, R"({"Forward": {"T1": 5e-9, "Dt": 5e-9},
        "Session": {"DoMismatch": true, "BCFlags": "______001000", "SaveDataMask": "DSPV", "DoSaveError": false}})");
    const auto& paths = values(result, "detected/path");
    REQUIRE(paths.size() > 3500);
    int faults = 0;
    for (std::size_t row = 0; row < paths.size(); ++row) {
        const double events = result.arrays.at("detected/scatterings").as<std::uint32_t>()[row];
        const float* v = &values(result, "detected/direction")[3 * row];
        const bool sane = paths[row] <= 1095 &&
                          std::abs(events - 25 * paths[row]) < 6 * std::sqrt(25 * paths[row]) + 6 &&
                          std::abs(std::hypot(v[0], v[1], v[2]) - 1) < 1e-6 && v[2] < 0;
        faults += sane ? 0 : 1;
    }
    CHECK(faults == 0);
}

TEST_CASE("what is recorded never changes a path") {
    const auto run = [](const char* session) {
        return run_box({9, 9, 9}, "[0.05, 2, 0.5, 1.4]", 3000,
                       concat(R"({"Session": {"DoMismatch": true, )", session,
                              R"(}, "Optode": {"Detector": [{"Pos": [6, 4, 0], "R": 2}]}})"));
    };
    const Result plain = run(R"("ID": "plain")");
    CHECK(run(R"("DoSaveError": false)").summary["tally_hash"] == plain.summary["tally_hash"]);
    CHECK(run(R"("DoPartialPath": false)").summary["tally_hash"] == plain.summary["tally_hash"]);
    CHECK(run(R"("DoSaveVolume": false)").summary["detectors"] == plain.summary["detectors"]);
}

TEST_CASE("one lit pixel of many gets every photon") {
    std::vector<int> pixels(std::size_t{512} * 512);
    pixels[1000] = 1;
    const Json source{{"Type", "pattern"},
                      {"Pos", {0, 0, 0}},
                      {"Param1", {4, 0, 0, 512}},
                      {"Param2", {0, 4, 0, 512}},
                      {"Pattern", {{"Nx", 512}, {"Ny", 512}, {"Data", pixels}}}};
    CHECK(values(run_box({4, 4, 2}, "[0, 0, 0, 1]", 200, Json{{"Optode", {{"Source", source}}}}.dump()),
                 "fluence")[3] == 1);
}

TEST_CASE("an index below 1 does not stall the clock") {
    const Result result =
        run_box({2, 2, 2}, "[0, 0, 0, 0.1]", 1,
                R"({"Session": {"BCFlags": "cccccc"}, "Forward": {"T1": 1e-5, "Dt": 1e-5}})");
    CHECK(energy(result, "expired") == 1);
}

TEST_CASE("detectors' sums are drained before they overflow") {
    // A million voxels of flight before the tissue: the sum of times passes 2^39 in each batch.
    const Result result =
        run_box({3, 3, 1}, "[0, 0, 0, 1]", 20'000'000, R"({"Forward": {"T1": 3.4e-6, "Dt": 3.4e-6},
        "Session": {"MaxDetPhoton": 1, "BCFlags": "______000001"}, "Optode": {"Source": {"Pos": [1.5, 1.5, -999999]}},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [3, 3, 2]}}]})");
    CHECK(result.summary["detectors"][0]["mean_time"].get<double>() * light_speed_mm_per_s == Approx(1e6));
}
