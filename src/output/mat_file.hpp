#pragma once

#include <filesystem>

#include "base/array.hpp"

namespace mcsim {

/// A MAT-file of level 5, which MATLAB, Octave and SciPy load. Each array is a variable with its axes
/// reversed, named as its path with _ for /. Throws InputError for an array of 2 GB or more.
void write_mat_file(const std::filesystem::path& file, const Arrays& arrays);

}  // namespace mcsim
