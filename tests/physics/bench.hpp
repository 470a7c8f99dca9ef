#pragma once
// Small scenes on the default device.

#include <numeric>

#include "support/catch.hpp"
#include "support/simulate.hpp"

/// Kept for all tests, so that each program is built once.
inline mcsim::Engine& shared_engine() {
    static auto* engine = new mcsim::Engine(mcsim::open_devices({}), {});
    return *engine;
}

/// A pencil beam down the middle of one medium, given as "[mua, mus, g, n]", in a box with free faces.
inline mcsim::Result run_box(const std::array<int, 3>& size, const std::string& medium, std::uint64_t photons,
                             const std::string& overlay = "{}") {
    using mcsim::Json;
    const Json input{
        {"Session", {{"Photons", photons}, {"RNGSeed", 3}, {"DoMismatch", false}, {"OutputType", "E"}}},
        {"Forward", {{"T0", 0}, {"T1", 1e-7}, {"Dt", 1e-7}}},
        {"Domain", {{"OriginType", 1}, {"Media", {{0, 0, 1, 1}, Json::parse(medium)}}}},
        {"Optode", {{"Source", {{"Pos", {size[0] / 2.0, size[1] / 2.0, 0}}, {"Dir", {0, 0, 1}}}}}},
        {"Shapes", Json::array({{{"Grid", {{"Tag", 1}, {"Size", size}}}}})}};
    mcsim::Result result = simulate(shared_engine(), scene_of(input.dump(), overlay), photons);
    double balance = 0;
    for (const char* name : {"specular", "missed", "absorbed", "escaped", "expired", "roulette"}) {
        balance += result.summary["energy"][name].get<double>();
    }
    CHECK(balance == Approx(1).epsilon(0).margin(2e-5));
    CHECK(result.summary["photons"] == photons);
    return result;
}

inline double energy(const mcsim::Result& result, const std::string& name) {
    return result.summary.at("energy").at(mcsim::Json::json_pointer("/" + name));
}

/// 4.5 standard errors of that share.
inline double noise(const mcsim::Result& result, const std::string& name) {
    return 4.5 * result.summary.at("energy_error").at(mcsim::Json::json_pointer("/" + name)).get<double>();
}

inline const mcsim::Zeroed<float>& values(const mcsim::Result& result, const std::string& path) {
    return result.arrays.at(path).as<float>();
}

inline double total(const mcsim::Result& result, const std::string& path) {
    return std::accumulate(values(result, path).begin(), values(result, path).end(), 0.0);
}

/// Makes every face a detector.
inline constexpr const char* all_faces_detect =
    R"({"Session": {"BCFlags": "______111111", "SaveDataMask": "DSPXV"}})";
