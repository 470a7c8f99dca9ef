#include "jobs/run_saver.hpp"

#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "output/files.hpp"
#include "output/hdf5_file.hpp"

namespace mcsim {
namespace {

namespace fs = std::filesystem;

/// Empty if the file is no result.
Json summary_in(const fs::path& file) {
    try {
        return read_summary(file);
    } catch (const InputError&) {
        return Json::object();
    }
}

bool is_checkpoint(const Json& summary) {
    return !summary.empty() && stored_ending(summary) >= Ending::time;
}

bool is_other_shard(const Json& summary, const Plan& plan) {
    const Json stored = summary.value("plan", Json::object());
    return plan.shards > 1 && stored.value("shards", 1U) == plan.shards &&
           stored.value("shard", 1U) != plan.shard;
}

}  // namespace

std::vector<std::string> protect_earlier_work(const Run& run, const fs::path& seed_file) {
    std::vector<std::string> warnings;
    for (const fs::path& file : output_paths(run)) {
        std::error_code absent;
        const Json summary =
            file.extension() == ".h5" && fs::is_regular_file(file) ? summary_in(file) : Json::object();
        const bool has_seeds = fs::equivalent(file, seed_file, absent);
        if (has_seeds || is_other_shard(summary, run.plan)) {
            const fs::path copy = earlier_name(file);
            write_atomically(copy, [&](const fs::path& temporary) { fs::copy_file(file, temporary); });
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

void RunSaver::make_room() {
    const fs::path& file = options_.hdf5_file;
    if (fs::exists(file) && !is_checkpoint(summary_in(file))) {
        set_aside_ = earlier_name(file);
        fs::rename(file, set_aside_);
    }
}

Saved RunSaver::save(const Run& run, const fs::path& picture) {
    const bool keeps_hdf5 = options_.in_place || ends_as_hdf5(run);
    if (!keeps_hdf5 && run.is_unfinished() && !has_checkpoint_) {
        make_room();
    }
    Saved saved =
        save_run(run, {options_.hdf5_file, options_.in_place || (keeps_hdf5 && has_checkpoint_), picture});
    if (!keeps_hdf5 && !run.is_unfinished() && has_checkpoint_) {
        fs::remove(options_.hdf5_file);
        if (!set_aside_.empty()) {
            fs::rename(std::exchange(set_aside_, {}), options_.hdf5_file);
        }
    }
    has_checkpoint_ = run.is_unfinished();
    if (!set_aside_.empty()) {
        saved.summary["warnings"].push_back(concat("the checkpoint needs the name ",
                                                   options_.hdf5_file.string(), ", so what had it is now ",
                                                   set_aside_.string()));
    }
    return saved;
}

}  // namespace mcsim
