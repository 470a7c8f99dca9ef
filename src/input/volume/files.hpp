#pragma once
// Volumes in files of their own. Each reader throws InputError.

#include <filesystem>

#include "input/files.hpp"
#include "input/volume/voxel_formats.hpp"

namespace mcsim {

enum class VolumeKind { raw, nifti, hdf5, matlab, npy };

/// What the name of a file says that it is. An .img counts as raw, which it is unless it has a header.
VolumeKind volume_kind(const std::filesystem::path& file);

/// Throws if the name is that of a format which is not read, and says how to convert it.
void refuse_foreign_volume(const std::filesystem::path& file);

/// A file in any format that states its own size; nothing for a raw one. `dataset` is for HDF5 and MAT-files.
std::optional<StoredVolume> read_described_volume(const std::filesystem::path& file,
                                                  const std::string& dataset,
                                                  const Surroundings& surroundings);

/// A file without a header, which must have exactly the size that `size` and `format` call for. If it has
/// another, the message gives `advice`, or else says which MediaFormat would suit.
StoredVolume read_raw_volume(const std::filesystem::path& file, const GridSize& size, VoxelFormat format,
                             bool z_fastest, const char* advice = nullptr);

/// Whether this is the .img of a pair whose NIfTI or Analyze header lies beside it.
bool has_nifti_header(const std::filesystem::path& file);

/// NIfTI-1 or -2, with its voxel size and its sform, or else its qform. `file` may be either half of a pair;
/// the other is noted in `surroundings`.
StoredVolume read_nifti_volume(const std::filesystem::path& file, const Surroundings& surroundings);

StoredArray read_npy_array(const std::filesystem::path& file);

/// An array [x, y, z] in either order of memory, with any components last.
StoredVolume read_npy_volume(const std::filesystem::path& file);

/// A variable (x, y, z) or (component, x, y, z) of a MAT-file of version 7.3, which is HDF5.
StoredVolume read_matlab_volume(const std::filesystem::path& file, const std::string& variable);

/// A dataset [z, y, x] or, if `z_fastest`, [x, y, z], with any components last. An empty `dataset` stands for
/// the only volume at the root.
StoredVolume read_hdf5_volume(const std::filesystem::path& file, const std::string& dataset, bool z_fastest);

/// The edges of a voxel to the seven digits that files hold. Within 0.1 % of each other they are a cube's.
Vec3 tidy_edges(const Vec3& edges);

}  // namespace mcsim
