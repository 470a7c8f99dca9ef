#include "jobs/results.hpp"

#include <future>

#include "analysis/mcx_view.hpp"
#include "base/clock.hpp"
#include "input/dump.hpp"
#include "jobs/stored_run.hpp"
#include "output/hdf5/file.hpp"
#include "output/mcx/files.hpp"
#include "output/picture/picture.hpp"

namespace mcsim {
namespace {

/// Passes arrays on to a file, if there is one, and times that. It can keep what a picture shows.
struct Relay : ArraySink {
    Relay(ArraySink* to, bool for_picture) : file(to), keeps_fluence(for_picture) {}

    void add(Arrays pieces) override {
        const double start = clock_seconds();
        for (const char* path : {"fluence", "dose/fluence"}) {
            if (keeps_fluence && pieces.contains(path)) {
                kept.try_emplace(path, pieces[path]);  // of the first stage
            }
        }
        if (keeps_fluence && pieces.contains("sensitivity/total")) {
            kept["sensitivity/total"] = pieces["sensitivity/total"];
        }
        if (file != nullptr) {
            file->add(std::move(pieces));
        }
        seconds += clock_seconds() - start;
    }

    ArraySink* file;
    bool keeps_fluence;
    Arrays kept;
    double seconds = 0;
};

/// Reads each stage's tallies in turn, and adds their arrays to the sink: their /state too, if it
/// `may_keep_state` and the run keeps that.
RunSummary analyse(const Run& run, Detail detail, bool may_keep_state, ArraySink& sink) {
    const double start = clock_seconds();
    RunSummary summary{.goal = goal_outcome(run)};
    const bool with_state = may_keep_state && keeps_state(run, summary.goal && !summary.goal->reached());
    std::size_t records = 0;
    for (const TallyStore::Ledger& ledger : run.tallies.ledgers()) {
        records += ledger.records;
    }
    Analysis analysis(run.scene, records, detail, sink,
                      [&](std::size_t stage) { return run.tallies.read(stage); });
    // An optode's sums are small, so the next are read meanwhile.
    const auto read = [&](std::size_t stage) {
        const bool is_wanted =
            stage < run.tallies.size() && (with_state || !run.scene.stage(stage).is_reversed);
        return std::async(run.scene.channels ? std::launch::async : std::launch::deferred,
                          [&run, stage, is_wanted] { return is_wanted ? run.tallies.read(stage) : nullptr; });
    };
    auto next = read(0);
    for (std::size_t stage = 0; stage < run.tallies.size(); ++stage) {
        const std::shared_ptr<const Tallies> tallies = std::exchange(next, read(stage + 1)).get();
        auto state = std::async(with_state ? std::launch::async : std::launch::deferred,
                                [&] { return state_arrays(*tallies, stage); });
        if (!run.scene.stage(stage).is_reversed) {
            analysis.add_stage(*tallies, stage);
        }
        if (with_state) {
            sink.add(state.get());
        }
    }
    summary.physics = analysis.finish(run.trajectories);
    summary.analysis_seconds = clock_seconds() - start;
    return summary;
}

Json attributes_of(const Run& run, const RunSummary& summary) {
    return {{"fluence_floor", summary.physics.fluence_floor},
            {"format", "mcsim"},
            {"format_version", format_version},
            {"transport_version", transport_version},
            {"version", MCSIM_VERSION},
            {"command_line", run.command_line},
            {"partial", run.is_partial() ? 1 : 0}};
}

bool writes_mcx_files(const Run& run) {
    return !ends_as_hdf5(run) && run.ending <= Ending::time;
}

}  // namespace

RunSummary summarise(const Run& run) {
    Relay nowhere(nullptr, false);
    return analyse(run, Detail::summary, false, nowhere);
}

Result result_of(const Run& run, Detail detail) {
    Result result;
    ArrayGatherer sink(result.arrays);
    const RunSummary summary = analyse(run, detail, false, sink);
    result.attributes = attributes_of(run, summary);
    result.summary = summary_json(run, summary);
    return result;
}

std::filesystem::path hdf5_path(const Scene& scene) {
    return std::filesystem::path(scene.output.folder) / (scene.output.name + ".h5");
}

bool ends_as_hdf5(const Run& run) {
    return run.scene.output.format == Format::h5 || run.plan.shards > 1;
}

bool leaves_hdf5(const Run& run) {
    const Scene& scene = run.scene;
    return ends_as_hdf5(run) || scene.camera.pixels() > 0 || !scene.probes.empty() ||
           (scene.light.has_dose() && scene.saves_volumes()) ||
           (scene.detects() && (scene.response || !scene.delays.empty() || scene.recording.moments));
}

std::vector<std::filesystem::path> output_paths(const Run& run) {
    std::vector paths = ends_as_hdf5(run) ? std::vector<std::filesystem::path>() : mcx_paths(run.scene);
    if (leaves_hdf5(run)) {
        paths.push_back(hdf5_path(run.scene));
    }
    return paths;
}

Saved save_run(const Run& run, const SaveOptions& options) {
    const bool durable = options.in_place || run.is_partial();
    const bool hdf5 = durable || !writes_mcx_files(run) || leaves_hdf5(run);
    const Detail full = run.plan.with_quantity ? Detail::quantity : Detail::arrays;
    Saved saved;
    RunSummary summary;
    Relay relay(nullptr, !options.picture.empty());

    // MCX's files follow the analysis, which may refuse the result, and come before the summary, which times
    // them.
    const auto analyse_and_write = [&] {
        summary = analyse(run, hdf5 || relay.keeps_fluence ? full : Detail::summary, hdf5, relay);
        const double start = clock_seconds();
        if (writes_mcx_files(run)) {
            const McxResult view = mcx_view(run.scene, *run.tallies.read(0), run.trajectories);
            summary.normalizer = view.normalizer;
            saved.files = write_mcx_files(run.scene, view);
        }
        summary.analysis_seconds -= relay.seconds;
        summary.write_seconds = relay.seconds + clock_seconds() - start;
    };
    if (hdf5) {
        const auto input = [&] {
            return options.volume.valid() ? scene_to_json(run.scene, options.volume.get())
                                          : scene_to_json(run.scene);
        };
        const auto make = [&](ArraySink& file) {
            relay.file = &file;
            analyse_and_write();
            Result rest{.attributes = attributes_of(run, summary)};
            saved.summary = rest.summary = summary_json(run, summary);
            return rest;
        };
        stream_hdf5(options.hdf5_file, make, durable, input);
        saved.files.push_back(options.hdf5_file);
    } else {
        analyse_and_write();
        saved.summary = summary_json(run, summary);
    }
    if (!options.picture.empty()) {
        const Result shown{.arrays = std::move(relay.kept), .summary = saved.summary};
        write_picture(options.picture, run.scene, &shown);
        saved.files.push_back(options.picture);
    }
    return saved;
}

}  // namespace mcsim
