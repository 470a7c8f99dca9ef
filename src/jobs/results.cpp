#include "jobs/results.hpp"

#include <future>

#include "analysis/error_goal.hpp"
#include "analysis/mcx_view.hpp"
#include "base/clock.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "device/device_info.hpp"
#include "input/dump.hpp"
#include "input/load.hpp"
#include "model/tally_state.hpp"
#include "output/hdf5_file.hpp"
#include "output/mcx_files.hpp"
#include "output/picture.hpp"

namespace mcsim {
namespace {

/// A finished file keeps its state by default up to this size, before compression.
constexpr std::size_t cheap_state_bytes = 80'000'000;

constexpr std::array ending_names{"photons",   "error",      "records",       "time",
                                  "interrupt", "checkpoint", "missing shards"};

std::string state_prefix(std::size_t wavelength) {
    return concat("state/", wavelength, "/");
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

Plan plan_of(const Json& summary) {
    const Json& stored = summary.at("plan");
    Plan plan{.shard = stored.at("shard"),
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
    return plan;
}

Json goal_json(const Run& run, std::vector<std::string>& warnings) {
    const ErrorGoal goal(run.scene, run.plan.until_error, run.plan.error_of);
    bool known = true;
    double worst = 0;
    for (std::size_t i = 0; i < run.tallies.size(); ++i) {
        const std::optional<double> error = goal.measure(run.scene.at_wavelength(i), run.tallies[i]);
        known = known && error.has_value();
        worst = std::max(worst, error.value_or(0));
    }
    const bool reached = known && worst <= goal.target();
    if (!reached && !run.is_unfinished()) {
        warnings.push_back(concat(
            "the error of ", goal.subject(), " did not reach ", run.plan.until_error, " within ",
            run.scene.photons, " photons: ",
            known ? concat("it is ", fixed(100 * worst, 2), "%") : "too few arrived to tell", "; raise -n"));
    }
    return {{"target", goal.target()},
            {"of", goal.subject()},
            {"error", known ? Json(worst) : Json()},
            {"reached", reached}};
}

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
        warnings.push_back(concat("the photons ran with unlike arithmetic (", kinds,
                                  "), so the result is right within its ",
                                  "errors, but its bits will differ from another run's. --math portable "
                                  "gives the same bits on every device"));
    }
}

void note_times(Json& summary, const Run& run, double write_started) {
    const double now = clock_seconds();
    summary["seconds"]["total"] = now - run.started;
    summary["seconds"]["write"] = now - write_started;
}

bool keeps_state(const Run& run) {
    std::size_t bytes = 0;
    for (const Tallies& tallies : run.tallies) {
        bytes += state_bytes(tallies);
    }
    return run.is_partial() || run.plan.keep_state.value_or(bytes <= cheap_state_bytes);
}

bool writes_mcx_files(const Run& run) {
    return run.scene.output.format != Format::h5 && run.plan.shards == 1 && run.ending <= Ending::time;
}

}  // namespace

Result result_of(const Run& run, Detail detail) {
    const double start = clock_seconds();
    Result result = analyse(run.scene, run.tallies, run.trajectories, detail);
    result.attributes.update({{"format", "mcsim"},
                              {"format_version", format_version},
                              {"transport_version", transport_version},
                              {"version", MCSIM_VERSION},
                              {"command_line", run.command_line},
                              {"partial", run.is_partial() ? 1 : 0}});
    Json& summary = result.summary;
    std::vector<std::string> warnings = run.warnings;
    add_device_warnings(run, warnings);
    if (!run.plan.until_error.empty()) {
        summary["until_error"] = goal_json(run, warnings);
    }
    warnings.insert(warnings.end(), summary["warnings"].begin(), summary["warnings"].end());
    Json visibility = Json::object();
    for (const auto& [name, value] : visibility_variables()) {
        visibility[name] = value;
    }
    const RunRecord& record = run.record;
    summary.update({{"requested_photons", run.scene.photons * run.tallies.size()},
                    {"partial", run.is_partial()},
                    {"stopped_by", ending_names.at(static_cast<std::size_t>(run.ending))},
                    {"math", run.plan.portable ? "portable" : "fast"},
                    {"arithmetic", run.arithmetic},
                    {"same_bits", run.arithmetic.size() <= 1},
                    {"devices", summarise_devices(record, run.started)},
                    {"visibility", visibility},
                    {"overlap", record.overlap()},
                    {"took_turns", record.took_turns()},
                    {"seconds",
                     {{"total", clock_seconds() - run.started},
                      {"setup", std::max(record.first_launch - run.started, 0.0)},
                      {"transport", record.transport_seconds},
                      {"merge", record.merge_seconds},
                      {"analysis", clock_seconds() - start},
                      {"write", 0.0}}},
                    {"plan", plan_json(run)},
                    {"warnings", warnings}});
    return result;
}

std::filesystem::path hdf5_path(const Scene& scene) {
    return std::filesystem::path(scene.output.folder) / (scene.output.name + ".h5");
}

std::vector<std::filesystem::path> output_paths(const Run& run) {
    const bool hdf5 = run.scene.output.format == Format::h5 || run.plan.shards > 1;
    return hdf5 ? std::vector{hdf5_path(run.scene)} : mcx_paths(run.scene);
}

Saved save_run(const Run& run, const SaveOptions& options) {
    const bool hdf5 = options.in_place || !writes_mcx_files(run);
    std::future<std::string> input;
    std::future<Arrays> state;
    if (hdf5) {
        input = std::async(std::launch::async, [&] { return scene_to_json(run.scene); });
        state = std::async(std::launch::async, [&] {
            Arrays arrays;
            for (std::size_t i = 0, count = keeps_state(run) ? run.tallies.size() : 0; i < count; ++i) {
                store_tallies(run.tallies[i], state_prefix(i), arrays);
            }
            return arrays;
        });
    }
    const Detail full = run.plan.with_quantity ? Detail::quantity : Detail::arrays;
    Result result = result_of(run, hdf5 || !options.picture.empty() ? full : Detail::summary);
    const double start = clock_seconds();
    Saved saved;
    if (writes_mcx_files(run)) {
        const McxResult view = mcx_view(run.scene, run.tallies[0], run.trajectories);
        result.summary["normalizer"] = view.normalizer;
        saved.files = write_mcx_files(run.scene, view);
    }
    if (hdf5) {
        result.input = input.get();
        result.arrays.merge(state.get());
        write_hdf5(options.hdf5_file, result, {options.in_place || run.is_partial(), [&] {
                                                   note_times(result.summary, run, start);
                                                   return result.summary;
                                               }});
        saved.files.push_back(options.hdf5_file);
    } else {
        note_times(result.summary, run, start);
    }
    if (!options.picture.empty()) {
        write_picture(options.picture, run.scene, &result);
        saved.files.push_back(options.picture);
    }
    saved.summary = std::move(result.summary);
    return saved;
}

Scene stored_scene(const std::filesystem::path& file, const Result& result) {
    if (!result.input.starts_with('{')) {
        throw InputError(concat(file.string(), ": /input is not JSON, so the file is damaged"));
    }
    return load_scene({.input = result.input, .origin = file.string()}).scene;
}

Run open_run(const std::filesystem::path& file) {
    const Result stored = read_hdf5(file, [](const std::string& path) { return path.starts_with("state/"); });
    if (stored.arrays.empty()) {
        throw InputError(concat(file.string(),
                                ": this finished run did not keep its integer tallies, so it cannot be ",
                                "extended or merged; run it with --keep-state"));
    }
    const Scene scene = stored_scene(file, stored);
    try {
        Run run(scene, plan_of(stored.summary));
        for (std::size_t i = 0; i < run.tallies.size(); ++i) {
            run.tallies[i] = restore_tallies(scene.at_wavelength(i), state_prefix(i), stored.arrays);
        }
        if (const Json& looks = stored.summary.at("plan").at("looks"); looks.size() == run.looks.size()) {
            looks.get_to(run.looks);
        }
        const auto* ending =
            std::ranges::find(ending_names, stored.summary.at("stopped_by").get<std::string>());
        run.ending = ending == ending_names.end() ? Ending::checkpoint
                                                  : static_cast<Ending>(ending - ending_names.begin());
        stored.summary.at("arithmetic").get_to(run.arithmetic);
        return run;
    } catch (const InputError& error) {
        throw InputError(concat(file.string(), ": ", error.what()));
    } catch (const Json::exception& error) {
        throw InputError(concat(file.string(), ": /summary is damaged: ", error.what()));
    }
}

}  // namespace mcsim
