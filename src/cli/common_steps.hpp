#pragma once
// What several commands do alike.

#include <filesystem>

#include "cli/arguments.hpp"
#include "cli/progress_bar.hpp"

namespace mcsim {

enum ExitStatus { exit_done = 0, exit_failed = 1, exit_bad_input = 2, exit_interrupted = 130 };

/// The file of that name with another extension.
std::filesystem::path beside(std::filesystem::path hdf5_file, const char* extension);

/// Loads the input, and prints its warnings.
LoadedScene load(const Arguments& arguments);

/// The files that the input came from. A file of seeds is left out: replays often take its name.
std::vector<std::filesystem::path> files_read(const Arguments& arguments, const LoadedScene& loaded);

/// Adds the files of --summary and --trace to a run's own.
std::vector<std::filesystem::path> with_side_files(std::vector<std::filesystem::path> files,
                                                   const Arguments& arguments);
void write_side_files(const Arguments& arguments, const Json& summary, const RunRecord& record);

/// Draws the bar, and stops at the time limit or on a signal.
Control control_for(const Arguments& arguments, ProgressBar& bar);

}  // namespace mcsim
