#include "jobs/run_summary.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/error_goal.hpp"
#include "base/clock.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "device/device_info.hpp"

namespace mcsim {
namespace {

constexpr std::array ending_names{"photons",   "error",      "records",       "time",
                                  "interrupt", "checkpoint", "missing shards"};

void add_device_warnings(const Run& run, std::vector<std::string>& warnings) {
    const RunRecord& record = run.record;
    warnings.insert(warnings.end(), record.warnings.begin(), record.warnings.end());
    if (record.took_turns()) {
        warnings.push_back(concat("the devices took turns: on average ", fixed(record.overlap(), 2),
                                  " were at work at a time. Try --contexts per-device"));
    }
    if (run.arithmetic.size() > 1) {
        std::string kinds;
        for (const std::string& kind : run.arithmetic) {
            kinds += concat(kinds.empty() ? "" : "; ", kind);
        }
        warnings.push_back(
            concat("the photons ran with unlike arithmetic (", kinds, "), so the result is right within its ",
                   "errors, but its bits will differ from another run's. Within one transport version, "
                   "--math portable gives the same bits on every device"));
    }
}

/// Photons of other seeds were pooled with the run's own.
std::uint64_t requested_photons(const Run& run) {
    std::uint64_t photons = 0;
    for (std::size_t stage = 0; stage < run.tallies.size(); ++stage) {
        const TallyStore::Ledger& ledger = run.tallies.ledgers()[stage];
        photons += run.scene.stage(stage).is_reversed
                       ? 0
                       : run.scene.photons + ledger.photons - ledger.done_with(run.scene.seed).size();
    }
    return photons;
}

/// Times count from `origin` on clock_seconds.
Json devices_json(const RunRecord& record, double origin) {
    constexpr std::size_t most_intervals = 2000;
    Json devices = Json::array();
    for (const DeviceRecord& device : record.devices) {
        std::vector<std::array<double, 2>> timeline;
        const double joined_gap = record.transport_seconds / most_intervals;
        for (const Activity& activity : device.activities) {
            if (activity.kind != Activity::Kind::kernel) {
                continue;
            }
            if (timeline.empty() || activity.start - origin - timeline.back()[1] > joined_gap) {
                timeline.push_back({activity.start - origin, 0});
            }
            timeline.back()[1] = activity.end - origin;
        }
        devices.push_back({{"number", device.number},
                           {"name", device.name},
                           {"type", device.type},
                           {"platform", device.platform},
                           {"driver", device.driver},
                           {"photons", device.photons},
                           {"busy_seconds", device.busy_seconds()},
                           {"passes", device.sections},
                           {"timeline", timeline}});
        if (!device.failure.empty()) {
            devices.back()["failure"] = device.failure;
        }
        if (!device.host.empty()) {
            devices.back().update({{"rank", device.rank}, {"host", device.host}});
        }
    }
    return devices;
}

Json plan_json(const Run& run) {
    const Plan& plan = run.plan;
    return {{"shard", plan.shard},
            {"shards", plan.shards},
            {"until_error", plan.until_error},
            {"error_of", plan.error_of},
            {"with_quantity", plan.with_quantity},
            {"keep_state", plan.keep_state ? Json(*plan.keep_state) : Json()},
            {"checkpoint_seconds", plan.checkpoint_seconds},
            {"looks", plan.until_error.empty() && !run.scene.recording.stop_when_full ? Json::array()
                                                                                      : Json(run.looks)}};
}

}  // namespace

std::optional<GoalOutcome> goal_outcome(const Run& run) {
    std::optional goal = goal_of(run, 0);
    if (!goal) {
        return std::nullopt;
    }
    GoalOutcome outcome{goal->target(), goal->subject(), 0};
    for (std::size_t i = 0; i < run.tallies.size() && outcome.error; ++i) {
        if (run.scene.stage(i).is_reversed) {
            continue;
        }
        goal = run.scene.channels ? goal_of(run, i) : goal;
        const std::optional error =
            goal->measure(run.scene.at_stage(i),
                          *(goal->needs_volume() ? run.tallies.read(i) : run.tallies.read_counters(i)));
        outcome.error = error ? std::max(outcome.error, error) : std::nullopt;
    }
    return outcome;
}

std::vector<std::string> RunSummary::warnings(const Run& run) const {
    std::vector<std::string> all = run.warnings;
    add_device_warnings(run, all);
    if (const std::string faults = run.known_faults(); !faults.empty()) {
        all.push_back(concat("these sums are from an earlier release, which got wrong ", faults,
                             "; run the input again for the right values"));
    }
    if (goal && !goal->reached() && !run.is_unfinished()) {
        all.push_back(
            concat("the error of ", goal->subject, " did not reach ", run.plan.until_error, " within ",
                   run.scene.photons == open_ceiling ? run.photons_done() : run.scene.photons, " photons: ",
                   goal->error ? concat("it is ", fixed(100 * *goal->error, 2), "%")
                               : "too few photons carry it, or a few heavy ones, to tell",
                   run.scene.is_guided() || goal->subject == "absorbed"
                       ? "; raise -n"
                       : concat("; raise -n, or add --guide ", goal->subject)));
    }
    all.insert(all.end(), physics.warnings.begin(), physics.warnings.end());
    return all;
}

Json summary_json(const Run& run, const RunSummary& summary) {
    Json json = summary_json(run.scene, summary.physics);
    if (const std::optional<GoalOutcome>& goal = summary.goal) {
        json["until_error"] = {{"target", goal->target},
                               {"of", goal->subject},
                               {"error", goal->error ? Json(*goal->error) : Json()},
                               {"reached", goal->reached()}};
    }
    Json visibility = Json::object();
    for (const auto& [name, value] : visibility_variables()) {
        visibility[name] = value;
    }
    const RunRecord& record = run.record;
    json.update({{"requested_photons", requested_photons(run)},
                 {"partial", run.is_partial()},
                 {"stopped_by", ending_names.at(static_cast<std::size_t>(run.ending))},
                 {"math", run.plan.portable ? "portable" : "fast"},
                 {"arithmetic", run.arithmetic},
                 {"tally_revision", run.revision},
                 {"tally_layout", tally_layout},
                 {"same_bits", run.arithmetic.size() <= 1},
                 {"devices", devices_json(record, run.started)},
                 {"visibility", visibility},
                 {"overlap", record.overlap()},
                 {"took_turns", record.took_turns()},
                 {"seconds",
                  {{"total", clock_seconds() - run.started},
                   {"setup", std::max(record.first_launch - run.started, 0.0)},
                   {"transport", record.transport_seconds},
                   {"merge", record.merge_seconds},
                   {"analysis", summary.analysis_seconds},
                   {"write", summary.write_seconds}}},
                 {"plan", plan_json(run)},
                 {"warnings", summary.warnings(run)}});
    if (run.scene.is_guided()) {
        json["guide"] = {{"goal", run.scene.guide},
                         {"seconds", record.guide_seconds},
                         {"note", "errors are honest at the goal; far from it they may be understated"}};
    }
    if (const auto& channels = run.scene.channels) {
        json["channels"] = {{"count", channels->pairs.size()},
                            {"sources", channels->sources.size()},
                            {"detectors", channels->detectors.size()}};
    }
    if (run.scene.has_matrix()) {
        std::uint64_t photons = 0;
        for (std::size_t stage = 0; stage < run.tallies.size(); ++stage) {
            photons += run.scene.stage(stage).is_reversed ? run.tallies.ledgers()[stage].photons : 0;
        }
        json["sensitivity"] = {
            {"method", map_method_names.at(static_cast<std::size_t>(run.scene.channels->matrix.method))},
            {"detector_photons", photons},
            {"values", summary.physics.matrix_values},
            {"largest_cut", summary.physics.largest_cut}};
    }
    if (run.scene.has_complex_volume()) {
        json["complex"] = true;
    }
    if (run.scene.recording.adjoint != 0) {
        json["adjoint"] = adjoint_properties(run.scene.recording.adjoint);
    }
    if (summary.normalizer) {
        json["normalizer"] = *summary.normalizer;
    }
    return json;
}

StoredSummary::StoredSummary(const Json& summary) try {
    const Json& stored = summary.at("plan");
    plan = {.shard = stored.at("shard"),
            .shards = stored.at("shards"),
            .until_error = stored.at("until_error"),
            .error_of = stored.at("error_of"),
            .portable = summary.at("math") == "portable",
            .with_quantity = stored.at("with_quantity"),
            .checkpoint_seconds = stored.at("checkpoint_seconds")};
    if (!stored.at("keep_state").is_null()) {
        plan.keep_state = stored.at("keep_state").get<bool>();
    }
    if (plan.shard < 1 || plan.shard > plan.shards) {
        throw InputError("its shard number is out of range, so the file is damaged");
    }
    stored.at("looks").get_to(looks);
    const auto* name = std::ranges::find(ending_names, summary.at("stopped_by").get<std::string>());
    ending =
        name == ending_names.end() ? Ending::checkpoint : static_cast<Ending>(name - ending_names.begin());
    summary.at("partial").get_to(partial);
    summary.at("arithmetic").get_to(arithmetic);
    revision = summary.value("tally_revision", 0);
    layout = summary.value("tally_layout", 0);
} catch (const Json::exception& error) {
    throw InputError(concat("/summary is damaged: ", error.what()));
}

}  // namespace mcsim
