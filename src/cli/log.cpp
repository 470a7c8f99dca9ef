#include "cli/log.hpp"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "jobs/run.hpp"

namespace mcsim {
namespace {

constexpr std::size_t most_rows = 64;

std::string percent(const Json& share, int decimals) {
    return fixed(100 * share.get<double>(), decimals) + "%";
}

std::string figure(const Json& value, int digits) {
    return concat(std::setprecision(digits), value.get<double>());
}

std::string table(std::vector<std::vector<std::string>> rows) {
    const std::size_t left_out = rows.size() > most_rows + 1 ? rows.size() - most_rows - 1 : 0;
    rows.resize(rows.size() - left_out);
    return aligned(rows) + (left_out > 0 ? concat("and ", left_out, " more in the summary\n") : "");
}

std::string describe_devices(const Json& summary) {
    std::string text;
    double photons = 0;
    for (const Json& device : summary["devices"]) {
        photons += device["photons"].get<double>();
    }
    for (const Json& device : summary["devices"]) {
        text += concat(device.contains("rank")
                           ? concat("rank ", device["rank"], " on ", device["host"].get<std::string>(), ", ")
                           : "",
                       "device ", device["number"], ": ", device["name"].get<std::string>(), ": ",
                       device["photons"], " photons (",
                       percent(device["photons"].get<double>() / std::max(photons, 1.0), 1), "), busy ",
                       fixed(device["busy_seconds"], 3), " s",
                       device["passes"] > 1 ? concat(", gates in ", device["passes"], " groups") : "", "\n");
    }
    const Json& devices = summary["devices"];
    const bool is_open = summary["requested_photons"] >= open_ceiling && summary.contains("until_error");
    text += concat("simulated ", summary["photons"], " photons (",
                   summary[is_open ? "photons" : "requested_photons"], ")",
                   devices.empty() ? "" : concat(" with ", devices.size(), " devices"), ", seed ",
                   summary["seed"], "\n");
    if (std::ranges::any_of(devices,
                            [&](const Json& device) { return device["name"] != devices[0]["name"]; })) {
        text += summary["same_bits"] == true
                    ? "unlike devices, but one arithmetic: the bits do not depend on the split\n"
                    : "unlike devices with --math fast: the bits depend on the split\n";
    }
    if (const double seconds = summary["seconds"]["transport"]; seconds > 0) {
        text += concat("simulation speed: ", fixed(photons / seconds / 1000, 2), " photon/ms\n");
    }
    return text;
}

std::string describe_energy(const Json& summary) {
    const Json& energy = summary["energy"];
    std::string text;
    if (summary.contains("wavelengths")) {
        std::vector<std::vector<std::string>> rows{
            {"nm", "specular", "absorbed", "escaped", "reflected", "transmitted"}};
        for (const Json& entry : summary["wavelengths"]) {
            auto& row = rows.emplace_back(std::vector{figure(entry["wavelength"], 6)});
            for (const std::string& share : std::span(rows[0]).subspan(1)) {
                row.push_back(percent(entry["energy"][share], 3));
            }
        }
        const double sideways = energy["escaped"].get<double>() - energy["reflected"].get<double>() -
                                energy["transmitted"].get<double>();
        if (summary.contains("fluorescence")) {
            rows[0].emplace_back("emitted");
            for (std::size_t i = 1; i < rows.size(); ++i) {
                rows[i].push_back(figure(summary["wavelengths"][i - 1]["energy"]["emitted"], 4));
            }
            text += concat("fluorescence: ", summary["fluorescence"]["note"].get<std::string>(), "\n");
        }
        text += table(rows) + "at the first wavelength:\n";
        if (sideways > 0.01) {
            text += percent(sideways, 1) +
                    " escaped by faces that run along the beam, and is neither reflected nor transmitted\n";
        }
    }
    text += concat("total simulated energy: ", fixed(summary["entered_weight"], 2),
                   "\tabsorbed: ", percent(summary["absorbed_of_entered"], 5), "\nof all light drawn:");
    std::string separator = " ";
    for (const char* share : {"specular", "missed", "absorbed", "escaped", "expired", "roulette"}) {
        if (energy[share] != 0) {
            text += concat(std::exchange(separator, ", "), percent(energy[share], 3), " +- ",
                           percent(summary["energy_error"][share], 3), " ", share);
        }
    }
    text += "\n";
    for (const Json& medium : summary.value("media", Json::array())) {
        const bool power = medium.contains("absorbed_mw");
        if (power || medium.contains("absorbed_mj")) {
            text +=
                concat("medium ", medium["label"], " ", medium["name"].get<std::string>(), " takes ",
                       figure(medium[power ? "absorbed_mw" : "absorbed_mj"], 4), power ? " mW\n" : " mJ\n");
        }
    }
    return text;
}

/// Which light an entry of a list is of.
std::string qualifiers(const Json& entry) {
    std::string text;
    for (const char* key : {"source", "pattern"}) {
        text += entry.contains(key) ? concat(", ", key, " ", entry[key]) : "";
    }
    return text + (entry.contains("wavelength") ? concat(", ", figure(entry["wavelength"], 6), " nm") : "");
}

std::string entry_name(const Json& entry, const char* number) {
    const std::string given = entry["name"];
    return concat(entry[number], given.empty() ? "" : " ", given, qualifiers(entry));
}

std::string describe_doses(const Json& doses) {
    constexpr double too_noisy = 0.3;
    std::vector<std::vector<std::string>> rows{{"medium", "mm^3", "mean", "D90", "D50", "D10"}};
    bool is_noisy = false;
    for (const Json& entry : doses) {
        const bool marks = entry.value("d90_noise", 0.0) > too_noisy;
        is_noisy = is_noisy || marks;
        rows.push_back({entry_name(entry, "label"), figure(entry["volume"], 5), figure(entry["mean"], 4),
                        figure(entry["d90"], 4) + (marks ? "*" : ""), figure(entry["d50"], 4),
                        figure(entry["d10"], 4)});
    }
    return concat(
        "doses in ", doses[0]["units"].get<std::string>(), "; 90% of a medium gets D90 or more:\n",
        table(rows),
        is_noisy ? "* too low, since few photons reach those voxels; run more, or guide them there\n" : "");
}

std::string describe_readings(const Json& summary) {
    std::string text = summary.contains("doses") ? describe_doses(summary["doses"]) : "";
    if (summary.contains("probes")) {
        const Json& first = summary["probes"][0];
        std::vector<std::vector<std::string>> rows{{"probe", "fluence 1/mm^2", "error",
                                                    first.value("units", ""),
                                                    first.contains("dose_error") ? "error" : ""}};
        for (const Json& entry : summary["probes"]) {
            const auto cell = [&](const char* key, int digits) {
                return entry.contains(key) ? figure(entry[key], digits) : "";
            };
            rows.push_back({entry_name(entry, "probe"), cell("fluence", 5), cell("fluence_error", 2),
                            cell("dose", 4), cell("dose_error", 2)});
        }
        text += table(rows);
    }
    if (summary.contains("camera")) {
        std::vector<std::vector<std::string>> rows{{"", "signal", "error"}};
        for (const Json& entry : summary["camera"]) {
            rows.push_back(
                {"camera" + qualifiers(entry), figure(entry["signal"], 5), figure(entry["signal_error"], 2)});
        }
        text += table(rows);
    }
    return text;
}

std::string describe_detectors(const Json& summary) {
    std::vector<std::vector<std::string>> rows{{summary.contains("channels") ? "channel" : "detector",
                                                "photons", "signal", "error", "mean path mm", "DPF"}};
    const bool has_power = !summary["detectors"].empty() && summary["detectors"][0].contains("received_mw");
    const char* received = has_power ? "received_mw" : "received_mj";
    for (const Json& entry : summary["detectors"]) {
        const std::string given = entry["name"];
        const std::string name =
            concat(entry.contains("channel") ? concat(entry["channel"], ": detector ") : "",
                   entry["detector"], given.empty() ? "" : " ", given);
        rows.push_back({name + qualifiers(entry), entry["photons"].dump(), figure(entry["signal"], 5),
                        figure(entry["signal_error"], 2), figure(entry["mean_path"], 4),
                        entry.contains("dpf") ? figure(entry["dpf"], 3) : ""});
        if (entry.contains(received)) {
            rows.back().push_back(figure(entry[received], 4));
            rows[0].resize(rows.back().size(), has_power ? "mW" : "mJ");
        }
    }
    return concat(summary.contains("wavelengths") ? "at all wavelengths together:\n" : "", "detected ",
                  summary["detected"], " photons, total: ", summary["detected"], "\n",
                  rows.size() > 1 ? table(rows) : "");
}

std::string describe_guide(const Json& summary) {
    if (const Json guide = summary.value("guide", Json()); guide.is_object()) {
        return concat("guided to ", guide["goal"].get<std::string>(), " by a map made in ",
                      fixed(guide["seconds"], 3), " s: ", guide["note"].get<std::string>(), "\n");
    }
    // A guided photon has about this relative variance at any distance, and costs about as much as a plain
    // one.
    constexpr double guided_variance = 200;
    const auto gains = [&](const Json& detector) {
        return detector["effective_photons"].get<double>() * 10 * guided_variance *
                   summary.value("wavelengths", Json(1)).size() <
               summary["photons"].get<double>();
    };
    return !summary.contains("replay") && std::ranges::any_of(summary["detectors"], gains)
               ? "few photons reach some detectors; --guide would bring them to the same error much sooner\n"
               : "";
}

}  // namespace

std::string describe_run(const Json& summary, const std::vector<std::filesystem::path>& files) {
    std::string text = describe_devices(summary) + describe_energy(summary) + describe_readings(summary) +
                       describe_detectors(summary) + describe_guide(summary);
    if (summary.contains("replay")) {
        text += "this is a replay: its shares, signals and fluence are of the replayed photons alone\n";
    }
    if (const Json matrix = summary.value("sensitivity", Json()); matrix.is_object()) {
        text += concat("sensitivity matrix by the ", matrix["method"].get<std::string>(),
                       " method: ", matrix["values"], " values, with at most ",
                       percent(matrix["largest_cut"], 2), " of a row cut\n");
    }
    if (summary.contains("normalizer")) {
        text += concat("normalization factor alpha=", figure(summary["normalizer"], 9), "\n");
    }
    if (const Json goal = summary.value("until_error", Json());
        goal.is_object() && goal["error"].is_number()) {
        text += concat("relative error of ", goal["of"].get<std::string>(), ": ", percent(goal["error"], 3),
                       ", target ", percent(goal["target"], 3),
                       goal["reached"] == true ? " reached\n" : " not reached\n");
    }
    text += "seconds:";
    for (const char* phase : {"setup", "transport", "merge", "analysis", "write"}) {
        text += concat(" ", phase, " ", fixed(summary["seconds"][phase], 3), ",");
    }
    text += concat(" total ", fixed(summary["seconds"]["total"], 3),
                   "\ntally_hash: ", summary["tally_hash"].get<std::string>(), "\n");
    for (const std::filesystem::path& file : files) {
        text += concat("wrote ", file.string(), summary["partial"] == true ? " (partial)\n" : "\n");
    }
    return text;
}

std::string aligned(const std::vector<std::vector<std::string>>& rows) {
    std::vector<std::size_t> widths(rows.at(0).size());
    for (const auto& row : rows) {
        std::ranges::transform(widths, row, widths.begin(), [](std::size_t width, const std::string& cell) {
            return std::max(width, cell.size());
        });
    }
    std::string text;
    for (const auto& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            text += row[i] + std::string(i + 1 < row.size() ? widths[i] + 2 - row[i].size() : 0, ' ');
        }
        text += "\n";
    }
    return text;
}

void print_problem(const char* kind, const std::string& text) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        std::cerr << concat("mcsim: ", kind, ": ", line, "\n");
    }
}

std::string json_text(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace mcsim
