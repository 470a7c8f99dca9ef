#include "jobs/selftest/selftest.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "device/opencl.hpp"
#include "jobs/results.hpp"
#include "jobs/scale.hpp"
#include "jobs/selftest/pins.hpp"

namespace mcsim {
namespace {

struct Finding {
    bool passed;
    std::string detail;
};

/// A pencil beam on a slab in air, 2 mm thick and without edges. Its far face detects, so that the second
/// pass must find the same paths. All such slabs share one kernel.
struct SlabCase {
    const char* name;
    double mua, mus, g, n;  ///< 1/mm for the first two
    const char* share;      ///< of the summary's energy
    double expected;
    double precision;  ///< of `expected`, or of single floats
};

std::array<SlabCase, 3> slab_cases() {
    // Light that bounces between two faces of reflectance r, and keeps t of itself on each crossing.
    constexpr double r = 0.04;
    const double t = std::exp(-1.0);
    return {{{"Beer's law", 0.5, 0, 0, 1, "absorbed", 1 - t, 2e-6},
             {"a tinted glass plate", 0.5, 0, 0, 1.5, "absorbed", (1 - r) * (1 - t) / (1 - r * t), 2e-6},
             // H. C. van de Hulst, Multiple Light Scattering (1980), table 35
             {"van de Hulst's slab", 0.1, 0.9, 0.75, 1, "transmitted", 0.66096, 1e-5}}};
}

Scene scene_of(const SlabCase& slab) {
    Json input = Json::parse(R"({
        "Session": {"Photons": 500000, "RNGSeed": 1, "DoMismatch": true, "DoSpecular": true, "BCFlags": "ccrccr000001"},
        "Forward": {"T0": 0, "T1": 1e-8, "Dt": 1e-8},
        "Domain": {"OriginType": 1, "Media": [[0, 0, 1, 1]]},
        "Optode": {"Source": {"Pos": [8.5, 8.5, -1], "Dir": [0, 0, 1]}},
        "Shapes": [{"Grid": {"Tag": 1, "Size": [16, 16, 2]}}]})");
    input["Domain"]["Media"].push_back({slab.mua, slab.mus, slab.g, slab.n});
    return load_scene({input.dump()}).scene;
}

/// The engine gives a failed device's photons to another, so a right result says nothing for it.
void require_devices_ran(const RunRecord& record) {
    for (const auto& device : record.devices) {
        if (!device.failure.empty()) {
            throw RunError(device.failure);
        }
    }
}

/// With the default arithmetic, which the pins do not try.
Finding check_slab(const SlabCase& slab, Engine& engine) {
    Run run(scene_of(slab), {});
    advance(run, engine, {});
    require_devices_ran(engine.record());
    const Json summary = summary_json(run.scene, summarise(run).physics);
    const double value = summary["energy"][slab.share];
    const double error = summary["energy_error"][slab.share];
    // A share's error is at most 0.5 / sqrt(photons), so a device cannot excuse itself by its own noise.
    const double allowed = 5 * std::min(error, 0.5 / std::sqrt(run.scene.photons)) + slab.precision;
    return {std::abs(value - slab.expected) <= allowed,
            concat(slab.share, " ", fixed(value, 6), ", expected ", fixed(slab.expected, 6), " +- ",
                   fixed(allowed, 6))};
}

Finding check_pin(const Pin& pin, const std::shared_ptr<Device>& device) {
    Engine engine({device}, {.portable = true});
    const PinnedBits bits = run_pin(pin, engine);
    require_devices_ran(engine.record());
    return {bits == pin.bits, bits.digest + (bits == pin.bits ? "" : ", expected " + pin.bits.digest)};
}

/// Speed is reported, but cannot fail: it depends on what else the machine is doing.
Finding check_together(const Devices& devices, double least_rate) {
    Scene scene = scene_of(slab_cases().back());
    scene.photons =
        std::max(scene.photons, static_cast<std::uint64_t>(least_rate));  // a second on the slowest
    const auto [scaling, together] = measure_scaling(scene, devices, {.portable = true}, {});
    require_devices_ran(together);
    return {scaling["identical"] == true,
            concat(fixed(100 * scaling["efficiency"].get<double>(), 0), "% of their summed speeds. ",
                   scaling["verdict"].get<std::string>())};
}

}  // namespace

bool run_selftest(const Devices& devices, bool all_pins,
                  const std::function<void(const std::string&)>& tell) {
    std::size_t checks = 0;
    std::size_t failures = 0;
    const auto check = [&](const std::string& name, const std::function<Finding()>& find) {
        Finding finding{};
        try {
            finding = find();
        } catch (const std::exception& error) {
            finding = {false, describe_failure(error)};
        }
        ++checks;
        failures += finding.passed ? 0 : 1;
        tell(concat(finding.passed ? "  ok      " : "  FAILED  ", name, ": ", finding.detail));
    };
    const std::vector<Pin> pinned = pins();
    double least_rate = INFINITY;
    for (const auto& device : devices) {
        const DeviceInfo& info = info_of(*device);
        tell(concat("device ", info.number, ": ", info.name, " (", info.type, "; ", info.platform,
                    "; driver ", info.driver, ")"));
        Engine engine({device}, {});
        for (const SlabCase& slab : slab_cases()) {
            check(slab.name, [&] { return check_slab(slab, engine); });
        }
        least_rate = std::min(least_rate, engine.rate());
        for (const std::string& warning : engine.record().warnings) {
            tell("  note    " + warning);
        }
        for (const Pin& pin : pinned) {
            if (all_pins || pin.is_quick) {
                check("the bits of \"" + pin.name + "\"", [&] { return check_pin(pin, device); });
            }
        }
    }
    if (devices.size() > 1) {
        tell(concat("all ", devices.size(), " devices:"));
        check("the same bits alone and together", [&] { return check_together(devices, least_rate); });
    }
    tell(failures == 0
             ? concat("PASSED all ", checks, " checks.")
             : concat("FAILED ", failures, " of ", checks,
                      " checks. Leave the failing devices out with -G, and put this text in a bug report."));
    return failures == 0;
}

}  // namespace mcsim
