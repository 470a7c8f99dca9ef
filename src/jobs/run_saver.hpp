#pragma once

#include "jobs/results.hpp"

namespace mcsim {

/// Before a new run: copies any file that it would replace but that is still needed, as its seeds or another
/// shard are. Gives warnings for the user.
std::vector<std::string> protect_earlier_work(const Run& run, const std::filesystem::path& seed_file);

/// Saves one run at each of its stages. A run in one of MCX's formats uses its HDF5 file only while it is
/// unfinished; whatever else has that name waits under another for that time.
class RunSaver {
public:
    RunSaver() = default;
    /// If `resumes`, the HDF5 file is this run's own checkpoint.
    RunSaver(SaveOptions options, bool resumes) : options_(std::move(options)), has_checkpoint_(resumes) {}

    const std::filesystem::path& hdf5_file() const { return options_.hdf5_file; }
    bool has_checkpoint() const { return has_checkpoint_; }
    Saved save(const Run& run, const std::filesystem::path& picture = {});

private:
    void make_room();

    SaveOptions options_;
    bool has_checkpoint_ = false;
    std::filesystem::path set_aside_;
};

}  // namespace mcsim
