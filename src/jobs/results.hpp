#pragma once
// A Run as a Result and as files.

#include <filesystem>
#include <future>

#include "analysis/analyse.hpp"
#include "analysis/result.hpp"
#include "jobs/run.hpp"
#include "jobs/run_summary.hpp"
#include "jobs/stored_run.hpp"

namespace mcsim {

RunSummary summarise(const Run& run);

/// The run's arrays, attributes and summary, all in memory; without its input and state.
Result result_of(const Run& run, Detail detail);

/// NAME.h5 in the scene's output folder.
std::filesystem::path hdf5_path(const Scene& scene);

/// Whether the finished run is an HDF5 file, and not files in one of MCX's formats.
bool ends_as_hdf5(const Run& run);

/// Whether it has an HDF5 file at all: one joins MCX's files for the signals, doses and images that those
/// have no place for.
bool leaves_hdf5(const Run& run);

/// The files that the finished run will write.
std::vector<std::filesystem::path> output_paths(const Run& run);

struct SaveOptions {
    std::filesystem::path hdf5_file;
    /// That file is an earlier stage of this run: it is written whatever the format, and durably.
    bool in_place = false;
    std::filesystem::path picture;    ///< a PNG to write as well
    std::shared_future<Json> volume;  ///< the scene's `volume_json`, if that was begun earlier
};

struct Saved {
    Json summary = Json::object();
    std::vector<std::filesystem::path> files;
    std::vector<std::string> file_warnings;  ///< of what became of earlier files
};

/// Writes the run in its scene's format. What is to be resumed or merged is always HDF5.
Saved save_run(const Run& run, const SaveOptions& options);

}  // namespace mcsim
