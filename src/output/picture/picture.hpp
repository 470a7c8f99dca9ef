#pragma once

#include <filesystem>

#include "analysis/result.hpp"
#include "scene/scene.hpp"

namespace mcsim {

/// Writes a PNG of three slices through the point where the first source enters: log fluence, summed over
/// gates, or the dose with isodose lines. Without a result, or without fluence in it, the slices show the
/// media. Throws RunError.
void write_picture(const std::filesystem::path& png, const Scene& scene, const Result* result);

}  // namespace mcsim
