#pragma once
// Volumes in files of their own. Each reader throws InputError.

#include <filesystem>

#include "input/voxel_formats.hpp"

namespace mcsim {

/// A file without a header, which must have exactly the size that `size` and `format` call for.
StoredVolume read_raw_volume(const std::filesystem::path& file, const GridSize& size, VoxelFormat format,
                             bool z_fastest);

/// NIfTI-1 or -2, with its voxel size and its sform, or else its qform.
StoredVolume read_nifti_volume(const std::filesystem::path& file);

/// A dataset [z, y, x] or, if `z_fastest`, [x, y, z], with any components last. An empty `dataset` stands for
/// the only volume at the root.
StoredVolume read_hdf5_volume(const std::filesystem::path& file, const std::string& dataset, bool z_fastest);

/// The edge of voxels whose three edges are `edges`, to the seven digits that files hold. They must be cubes.
double cubic_edge(const Vec3& edges);

}  // namespace mcsim
