#include "jobs/run_saver.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "input/volume/dump.hpp"
#include "output/hdf5/file.hpp"
#include "output/mcx/files.hpp"
#include "output/occupant.hpp"

namespace mcsim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view waiting_mark = ".unfinished";

/// Empty if the file is no result.
std::optional<StoredSummary> summary_in(const fs::path& file) {
    try {
        return fs::is_regular_file(file) ? std::optional(StoredSummary(read_summary(file))) : std::nullopt;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

bool is_checkpoint(const std::optional<StoredSummary>& summary) {
    return summary && summary->is_unfinished();
}

bool is_other_shard(const std::optional<StoredSummary>& summary, const Plan& plan) {
    return summary && plan.shards > 1 && summary->plan.shards == plan.shards &&
           summary->plan.shard != plan.shard;
}

/// `file`, or the first of its waiting names that a checkpoint may take.
fs::path free_name(fs::path file, const InputFiles& inputs = {}) {
    while (inputs.contains(file) || fs::is_directory(file) || is_write_protected(file) ||
           (occupant_of(file) != Occupant::nothing && !is_checkpoint(summary_in(file)))) {
        file = waiting_name(file);
    }
    return file;
}

/// Gives the copy's name.
fs::path copy_aside(const fs::path& file) {
    fs::path copy = earlier_name(file);
    write_atomically(
        copy, [&](const fs::path& temporary) { fs::copy_file(file, temporary); }, true);
    return copy;
}

}  // namespace

void start_again_if_corrected(Run& run, const fs::path& file) {
    if (const std::string faults = run.known_faults(); !faults.empty()) {
        require_replaceable(file, Content::result);
        start_again(run);
        run.warnings.push_back(concat(file.string(), " is from an earlier release, which got wrong ", faults,
                                      ", so all its photons run again; it was copied to ",
                                      copy_aside(file).string()));
    }
}

std::vector<fs::path> files_read(const InputRequest& request, const LoadedScene& loaded) {
    std::vector<fs::path> files = loaded.files;
    files.emplace_back(request.input);
    files.insert(files.end(), request.overlays.begin(), request.overlays.end());
    files.insert(files.end(), request.shapes.begin(), request.shapes.end());
    return files;
}

std::vector<std::string> protect_earlier_work(const Run& run, const fs::path& seed_file) {
    std::vector<std::string> warnings;
    for (const fs::path& file : output_paths(run)) {
        std::error_code absent;
        const auto summary = file.extension() == ".h5" ? summary_in(file) : std::nullopt;
        const bool has_seeds = fs::equivalent(file, seed_file, absent);
        if (has_seeds || is_other_shard(summary, run.plan)) {
            const fs::path copy = copy_aside(file);
            warnings.push_back(
                concat(file.string(), has_seeds ? " holds the seeds of this replay" : " holds another shard",
                       ", and was copied to ", copy.string(), "; give each run its own name with -s"));
        } else if (is_checkpoint(summary)) {
            warnings.push_back(concat(file.string(),
                                      " holds an unfinished run, which this one replaces when it saves; "
                                      "`mcsim resume` goes on with a run"));
        }
    }
    return warnings;
}

fs::path waiting_name(const fs::path& file) {
    return fs::path(file).replace_extension(concat(waiting_mark, file.extension().string()));
}

fs::path destination_of(const fs::path& file, const Run& run) {
    fs::path stem = file.stem();
    const fs::path own_name = fs::path(run.scene.output.name).filename();
    while (run.is_unfinished() && stem != own_name && stem.extension() == waiting_mark) {
        stem = stem.stem();
    }
    return fs::path(file).replace_filename(stem += file.extension());
}

void RunSaver::prepare(const Run& run, const InputFiles& inputs, const std::vector<fs::path>& other_outputs,
                       Content content) {
    std::vector<fs::path> files = ends_as_hdf5(run) ? std::vector<fs::path>() : mcx_paths(run.scene);
    files.insert(files.end(), other_outputs.begin(), other_outputs.end());
    std::vector<fs::path> all = files;
    if (keeps_hdf5(run)) {
        all.push_back(options_.hdf5_file);
    }
    require_apart(all, inputs);
    for (const fs::path& file : files) {
        require_writable(file);
    }
    if (keeps_hdf5(run)) {
        require_writable(options_.hdf5_file, content);
    }
    if (!checkpoint_.empty()) {
        require_replaceable(checkpoint_, content);
    }
    first_free_name_ = free_name(options_.hdf5_file, inputs);
    follows_unfinished_run_ = is_checkpoint(summary_in(first_free_name_));
}

void RunSaver::start_packing(const Run& run) {
    if (!options_.volume.valid() && keeps_hdf5(run) && !run.scene.volume->optics.empty()) {
        options_.volume = std::async(std::launch::async, volume_json, run.scene);
    }
}

/// Those that the run, which has ended, would replace with a mere part of its photons.
std::vector<fs::path> RunSaver::finished_files_in_the_way(const Run& run) const {
    std::vector<fs::path> files;
    if (run.ending == Ending::time && !ends_as_hdf5(run) && !follows_unfinished_run_) {
        std::ranges::copy_if(mcx_paths(run.scene), std::back_inserter(files),
                             [](const fs::path& file) { return fs::is_regular_file(file); });
    }
    if (run.is_partial() && keeps_hdf5(run) && checkpoint_ != options_.hdf5_file) {
        const auto summary = summary_in(options_.hdf5_file);
        if (summary && !summary->is_unfinished() && (!summary->partial || run.is_unfinished())) {
            files.push_back(options_.hdf5_file);
        }
    }
    return files;
}

Saved RunSaver::save(const Run& run, const fs::path& picture) {
    // A run that ends well, if only by the clock, takes its name: a script will go on to read that file.
    const bool has_ended = run.ending != Ending::checkpoint && run.ending != Ending::interrupt;
    std::vector<std::string> warnings;
    for (const fs::path& file : has_ended ? finished_files_in_the_way(run) : std::vector<fs::path>()) {
        warnings.push_back(concat(file.string(),
                                  " held a finished run, and this one is not whole, so that was copied to ",
                                  copy_aside(file).string()));
    }
    fs::path target = options_.hdf5_file;
    if (run.is_unfinished() && !(has_ended && keeps_hdf5(run))) {
        target = checkpoint_.empty() ? free_name(first_free_name_) : checkpoint_;
    }
    if (target != options_.hdf5_file) {
        warnings.push_back(concat(options_.hdf5_file.string(),
                                  " is left as it was, and this unfinished run is in ", target.string()));
    }
    Saved saved = save_run(run, {target, options_.in_place, picture, options_.volume});
    if (!checkpoint_.empty() && std::ranges::count(saved.files, checkpoint_) == 0) {
        std::ranges::for_each(saved.files, make_durable);
        std::error_code failure;
        if (fs::remove(checkpoint_, failure); failure) {
            warnings.push_back(concat("the checkpoint ", checkpoint_.string(),
                                      " is no longer needed, but could not be removed: ", failure.message()));
        }
    }
    checkpoint_ = run.is_unfinished() ? target : fs::path();
    for (const std::string& warning : warnings) {
        saved.summary["warnings"].push_back(warning);
    }
    saved.file_warnings = std::move(warnings);
    return saved;
}

}  // namespace mcsim
