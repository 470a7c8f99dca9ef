#pragma once
// What a file keeps of a Run so that it can go on, and the Run that such a file holds.

#include <filesystem>

#include "analysis/result.hpp"
#include "jobs/run.hpp"
#include "jobs/run_summary.hpp"

namespace mcsim {

/// Drops the run's tallies. Photons that it had pooled from other seeds are added to its own count.
void start_again(Run& run);

/// Whether the run's file gets a /state.
bool keeps_state(const Run& run, bool missed_goal);

/// One stage's part of it.
Arrays state_arrays(const Tallies& tallies, std::size_t stage);

/// Throws InputError, with the name of the file, if its summary is damaged.
StoredSummary stored_summary(const std::filesystem::path& file, const Json& summary);

/// The scene that a result file holds.
Scene stored_scene(const std::filesystem::path& file, const Result& result);

/// A run as a file holds it. Throws InputError if the file has no state.
Run open_run(const std::filesystem::path& file);

}  // namespace mcsim
