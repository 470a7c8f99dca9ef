#include "jobs/scale.hpp"

#include <algorithm>
#include <iomanip>

#include "base/clock.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"
#include "jobs/results.hpp"
#include "tally/state.hpp"

namespace mcsim {
namespace {

struct Trial {
    RunRecord record;
    double total_seconds = 0;
    std::string hash;
    std::uint64_t digest = 0;  ///< of all sums and records
    bool interrupted = false;
};

Trial run_trial(const Scene& scene, const Devices& devices, const EngineOptions& options,
                const Control& control) {
    Run run(scene, {.portable = options.portable});
    Engine engine(devices, options);
    advance(run, engine, control);
    const double seconds = clock_seconds() - run.started;
    Digest digest;
    for (std::size_t stage = 0; stage < run.tallies.size(); ++stage) {
        digest.add_word(state_digest(*run.tallies.read(stage)));
    }
    return {run.record, seconds, summarise(run).physics.tally_hash(), digest.value(), run.is_unfinished()};
}

Json row_of(const Trial& trial, double photons, double best_seconds) {
    Json row{{"devices", Json::array()}, {"names", Json::array()}, {"shares", Json::array()}};
    for (const DeviceRecord& device : trial.record.devices) {
        row["devices"].push_back(device.number);
        row["names"].push_back(device.name);
        row["shares"].push_back(static_cast<double>(device.photons) / photons);
    }
    const double seconds = trial.record.transport_seconds;
    row.update({{"transport_seconds", seconds},
                {"total_seconds", trial.total_seconds},
                {"photons_per_ms", photons / seconds / 1000},
                {"speedup", best_seconds / seconds},
                {"tally_hash", trial.hash},
                {"digest", hexadecimal(trial.digest)}});
    return row;
}

/// More devices save transport time in proportion to the photons, and add a fixed cost of set-up and merging.
std::string verdict_of(const Trial& best, const Trial& all, double photons, double efficiency) {
    const std::size_t count = all.record.devices.size();
    const int number = best.record.devices[0].number;
    if (count == 1) {
        return "Only one device is chosen, so there is nothing to compare. Choose several with -G 11, or try "
               "--split-cpu 2.";
    }
    if (all.record.took_turns()) {
        return "The devices took turns instead of working at the same time. Try --contexts per-device.";
    }
    const double speedup = best.record.transport_seconds / all.record.transport_seconds;
    const double saved = best.record.transport_seconds - all.record.transport_seconds;
    const bool short_job = all.record.transport_seconds < 0.2;
    if (speedup < 1.03) {
        return concat("At this size ", count, " devices are no faster than device ", number, " alone. ",
                      short_job          ? "The job is too short to share: try more photons."
                      : efficiency > 0.9 ? "The others are too slow beside it to matter."
                                         : "They slow each other down, as when they share cores or memory "
                                           "with each other or another program.");
    }
    const double added = (all.total_seconds - all.record.transport_seconds) -
                         (best.total_seconds - best.record.transport_seconds);
    const double pays_from = std::max(added, 0.001) / saved * photons;
    return concat(
        count, " devices are ", fixed(speedup, 2), " times as fast as device ", number,
        " alone, and pay from about ", std::setprecision(1), std::scientific, pays_from, " photons.",
        efficiency > 0.85 ? ""
        : short_job
            ? " The job is short: more photons will raise the efficiency."
            : " Each is slower beside the others, as when they share cores, memory or a power limit.");
}

}  // namespace

Scaling measure_scaling(const Scene& scene, const Devices& devices, const EngineOptions& options,
                        const Control& control) {
    Scene brief = scene;
    brief.photons = std::min<std::uint64_t>(scene.photons, 1000 * devices.size());
    run_trial(brief, devices, {std::vector<double>(devices.size(), 1), options.portable}, control);

    std::vector<Trial> trials;
    for (std::size_t i = 0; i < devices.size() + (devices.size() > 1 ? 1 : 0); ++i) {
        trials.push_back(i < devices.size()
                             ? run_trial(scene, {devices[i]}, {.portable = options.portable}, control)
                             : run_trial(scene, devices, options, control));
        if (trials.back().interrupted) {
            return {};
        }
    }
    const auto singles = std::span(trials).first(devices.size());
    const Trial& all = trials.back();
    const Trial& best = *std::ranges::min_element(
        singles, {}, [](const Trial& trial) { return trial.record.transport_seconds; });
    double summed_rates = 0;
    for (const Trial& single : singles) {
        summed_rates += 1 / single.record.transport_seconds;
    }
    const double efficiency = 1 / all.record.transport_seconds / summed_rates;
    const auto photons = static_cast<double>(scene.photons * scene.stages());
    Json rows = Json::array();
    for (const Trial& trial : trials) {
        rows.push_back(row_of(trial, photons, best.record.transport_seconds));
    }
    return {{{"name", scene.output.name},
             {"photons", scene.photons},
             {"seed", scene.seed},
             {"speedup", best.record.transport_seconds / all.record.transport_seconds},
             {"efficiency", efficiency},
             {"identical",
              std::ranges::all_of(trials, [&](const Trial& trial) { return trial.digest == all.digest; })},
             {"verdict", verdict_of(best, all, photons, efficiency)},
             {"runs", rows}},
            all.record};
}

std::string describe_scaling(const Json& summary) {
    std::ostringstream text;
    const Json& all = summary["runs"].back();
    for (std::size_t i = 0; i < all["devices"].size(); ++i) {
        text << "device " << all["devices"][i] << ": " << all["names"][i].get<std::string>() << "\n";
    }
    const auto line = [&](const std::array<std::string, 7>& cells) {
        text << std::left << std::setw(12) << cells[0] << std::right;
        for (std::size_t i = 1; i < 5; ++i) {
            text << std::setw(13) << cells[i];
        }
        text << "  " << std::left << std::setw(18) << cells[5] << cells[6] << "\n";
    };
    text << "\n";
    line({"devices", "transport s", "total s", "photons/ms", "speed-up", "tally_hash", "shares"});
    for (const Json& row : summary["runs"]) {
        std::string numbers;
        std::string shares;
        for (std::size_t i = 0; i < row["devices"].size(); ++i) {
            numbers += concat(i > 0 ? "+" : "", row["devices"][i]);
            shares += concat(i > 0 ? " " : "", fixed(100 * row["shares"][i].get<double>(), 1), "%");
        }
        line({numbers, fixed(row["transport_seconds"], 3), fixed(row["total_seconds"], 3),
              fixed(row["photons_per_ms"], 1), fixed(row["speedup"], 2), row["tally_hash"], shares});
    }
    text << "\nefficiency: " << fixed(100 * summary["efficiency"].get<double>(), 1)
         << "% of the sum of the single rates\n"
         << "results: "
         << (summary["identical"] == true ? "identical"
                                          : "not identical; unlike devices need --math portable for that")
         << "\n"
         << summary["verdict"].get<std::string>() << "\n";
    return text.str();
}

}  // namespace mcsim
