#pragma once

#include <filesystem>
#include <vector>

#include "jobs/run.hpp"

namespace mcsim {

/// Adds up shards of one run, and runs of one scene with different seeds. Throws InputError if the files
/// overlap, are of different scenes or, unless `allow_gaps`, leave photons out.
Run merge_runs(const std::vector<std::filesystem::path>& files, bool allow_gaps);

/// Makes a stored run go on to `photons` in all, at each wavelength. Throws InputError.
void extend_run(Run& run, std::uint64_t photons);

/// Whether a file's scene is the one that was `asked` for, with as many photons or more.
bool continues(const Scene& stored, const Scene& asked);

/// A fingerprint of a scene's whole input but for its output's name and place.
std::uint64_t input_fingerprint(Scene scene);

}  // namespace mcsim
