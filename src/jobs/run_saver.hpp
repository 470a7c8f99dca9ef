#pragma once
// Which file each stage of a run goes to, so that no input and no finished work is lost on the way.

#include "jobs/results.hpp"
#include "output/files.hpp"

namespace mcsim {

/// The files that an input came from. A file of seeds is left out: replays often take its name.
std::vector<std::filesystem::path> files_read(const InputRequest& request, const LoadedScene& loaded);

/// Before `file`'s run goes on: if its sums have known faults, copies the file aside, drops them, and warns.
void start_again_if_corrected(Run& run, const std::filesystem::path& file);

/// Before a new run: copies any file that it would replace but that is still needed, as its seeds or another
/// shard are. Gives warnings for the user.
std::vector<std::string> protect_earlier_work(const Run& run, const std::filesystem::path& seed_file);

/// Where a run waits while `file` is taken: NAME.unfinished.h5 for NAME.h5.
std::filesystem::path waiting_name(const std::filesystem::path& file);

/// The file whose place a stored run takes once it is finished: `file` itself, unless it is waiting.
std::filesystem::path destination_of(const std::filesystem::path& file, const Run& run);

/// Saves one run at each of its stages. Its checkpoints go to its HDF5 file, unless that holds anything but
/// an unfinished run; they then go to a `waiting_name`, which is removed at the end.
class RunSaver {
public:
    RunSaver() = default;
    /// A `checkpoint` is a file that already holds an earlier stage of this run.
    explicit RunSaver(SaveOptions options, std::filesystem::path checkpoint = {})
        : options_(std::move(options)), checkpoint_(std::move(checkpoint)) {}

    /// Throws InputError unless the run's files and `other_outputs` may all be written. Call it before the
    /// run.
    void prepare(const Run& run, const InputFiles& inputs,
                 const std::vector<std::filesystem::path>& other_outputs = {},
                 Content content = Content::result);

    /// Properties in each voxel take about as long to compress as a GPU takes to run their photons. So that
    /// starts with the first call, on other threads, and serves every save of this run.
    void start_packing(const Run& run);

    Saved save(const Run& run, const std::filesystem::path& picture = {});

    const std::filesystem::path& hdf5_file() const { return options_.hdf5_file; }
    /// The file from which `resume` goes on; empty if there is none.
    const std::filesystem::path& checkpoint() const { return checkpoint_; }

private:
    bool keeps_hdf5(const Run& run) const { return options_.in_place || leaves_hdf5(run); }
    std::vector<std::filesystem::path> finished_files_in_the_way(const Run& run) const;

    SaveOptions options_;
    std::filesystem::path checkpoint_;
    std::filesystem::path first_free_name_;  ///< for a checkpoint, when the run began
    /// Files in MCX's formats do not say whether they are finished, but a checkpoint beside them does.
    bool follows_unfinished_run_ = false;
};

}  // namespace mcsim
