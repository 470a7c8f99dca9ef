#include "jobs/stored_run.hpp"

#include "analysis/error_goal.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "input/load.hpp"
#include "jobs/consistency.hpp"
#include "output/hdf5/file.hpp"
#include "tally/state.hpp"

namespace mcsim {
namespace {

/// A finished file keeps its state by default up to this size, before compression.
constexpr std::size_t cheap_state_bytes = 80'000'000;

std::string state_prefix(std::size_t stage) {
    return concat("state/", stage, "/");
}

/// Does `work`, and puts the file's name before its errors.
template <class Work>
auto naming(const std::filesystem::path& file, const Work& work) {
    try {
        return work();
    } catch (const InputError& error) {
        throw InputError(concat(file.string(), ": ", error.what()));
    } catch (const Json::exception& error) {
        throw InputError(concat(file.string(), ": /summary is damaged: ", error.what()));
    }
}

/// Fills the store from the file, one stage at a time.
void restore_state(const std::filesystem::path& file, Run& run) {
    std::map<std::string, std::size_t> missing;
    for (std::size_t stage = 0; stage < run.tallies.size(); ++stage) {
        missing[state_prefix(stage)] = stage;
    }
    const auto restore = [&](const std::string& prefix, const Arrays& arrays) {
        if (const auto found = missing.extract(prefix)) {
            run.tallies.turn_to(found.mapped());
            run.tallies.add(found.mapped(), naming(file, [&] {
                                return restore_tallies(run.scene.at_stage(found.mapped()), prefix, arrays);
                            }));
        }
    };
    run.tallies = TallyStore(run.scene, file.parent_path());
    read_groups(file, "state/", restore);
    if (!missing.empty()) {
        throw InputError(
            concat(file.string(), ": /", missing.begin()->first, " is missing, so the file is damaged"));
    }
}

}  // namespace

void start_again(Run& run) {
    const TallyStore::Ledger& first = run.tallies.ledgers()[0];
    run.scene.photons += first.photons - first.done_with(run.scene.seed).size();
    run = Run(run.scene, run.plan);
}

bool keeps_state(const Run& run, bool missed_goal) {
    std::size_t bytes = 0;
    for (const TallyStore::Ledger& ledger : run.tallies.ledgers()) {
        bytes += ledger.state_bytes;
    }
    return run.is_partial() || run.plan.keep_state.value_or(bytes <= cheap_state_bytes || missed_goal);
}

Arrays state_arrays(const Tallies& tallies, std::size_t stage) {
    Arrays arrays;
    store_tallies(tallies, state_prefix(stage), arrays);
    return arrays;
}

StoredSummary stored_summary(const std::filesystem::path& file, const Json& summary) {
    return naming(file, [&] { return StoredSummary(summary); });
}

Scene stored_scene(const std::filesystem::path& file, const Result& result) {
    if (!result.input.starts_with('{')) {
        throw InputError(concat(file.string(), ": /input is not JSON, so the file is damaged"));
    }
    return load_scene({.input = result.input, .origin = file.string()}).scene;
}

Run open_run(const std::filesystem::path& file) {
    bool has_state = false;
    const Result stored = read_hdf5(file, [&](const std::string& path) {
        has_state = has_state || path.starts_with("state/");
        return false;
    });
    if (!has_state) {
        throw InputError(concat(file.string(),
                                ": this finished run did not keep its integer tallies, so it cannot be ",
                                "extended or merged; run it with --keep-state"));
    }
    const StoredSummary summary = stored_summary(file, stored.summary);
    const Scene scene = in_layout(summary.layout, stored_scene(file, stored));
    if (summary.revision > tally_revision || summary.layout > tally_layout) {
        throw InputError(file.string() +
                         ": a later release made its sums, and may have corrected them; use that release");
    }
    Run run = naming(file, [&] { return Run(scene, summary.plan); });
    restore_state(file, run);
    if (summary.looks.size() == run.looks.size()) {
        run.looks = summary.looks;
    }
    run.ending = summary.ending;
    run.arithmetic = summary.arithmetic;
    if (!has_checksums(file)) {
        naming(file, [&] { require_consistent(run, stored.summary); });
    }
    run.revision = corrected_since(summary.revision, scene).empty() ? tally_revision : summary.revision;
    return run;
}

}  // namespace mcsim
