#pragma once
// The media of a page. report/volumes.js unpacks them.

#include "analysis/result.hpp"
#include "scene/volume.hpp"

namespace mcsim {

/// One frame with the label of each voxel, or of each block of "step" voxels a side if that is too large.
Json pack_labels(const Volume& volume);

/// The true surfaces, as the slices show them: each cut voxel has three square tiles of labels, "samples" a
/// side, that cross where the slices do in the voxel of `focus`. Null if they exceed `budget` characters.
Json pack_cut_voxels(const Volume& volume, const Vec3& focus, double budget);

}  // namespace mcsim
