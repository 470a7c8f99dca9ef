#include "input/volume/files.hpp"

#include <algorithm>
#include <iomanip>

#include "base/text.hpp"
#include "input/volume/hdf5_arrays.hpp"

namespace mcsim {
namespace {

std::string size_advice(std::size_t bytes, std::size_t voxels) {
    switch (bytes % voxels == 0 ? bytes / voxels : 0) {
        case 1:
            return "it has 1 byte a voxel, so set Domain.MediaFormat to byte";
        case 2:
            return "it has 2 bytes a voxel, so set Domain.MediaFormat to short";
        case 4:
            return "it has 4 bytes a voxel, so set Domain.MediaFormat to integer or mua_float";
        case 8:
            return "it has 8 bytes a voxel, so set Domain.MediaFormat to muamus_float, or save it without "
                   "doubles";
        case 16:
            return "it has 16 bytes a voxel, so set Domain.MediaFormat to asgn_float";
        default:
            return "check Domain.Dim and Domain.MediaFormat, and that the file has no header";
    }
}

struct ForeignFormat {
    std::string_view extension, remedy;
};

constexpr std::string_view with_freesurfer =
    "convert it to NIfTI with FreeSurfer's mri_convert, or with nibabel";
constexpr std::string_view with_itk = "convert it to NIfTI with 3D Slicer or SimpleITK";
constexpr std::string_view with_tifffile =
    "convert it in Python: numpy.save('volume.npy', tifffile.imread(FILE).T)";
constexpr std::string_view with_jdata = "convert it to NIfTI or .npy with Python's jdata";
constexpr std::array<ForeignFormat, 15> foreign_formats{{
    {".mgz", with_freesurfer},
    {".mgh", with_freesurfer},
    {".mnc", with_freesurfer},
    {".tif", with_tifffile},
    {".tiff", with_tifffile},
    {".nrrd", with_itk},
    {".nhdr", with_itk},
    {".mha", with_itk},
    {".mhd", with_itk},
    {".dcm", with_itk},
    {".jnii", with_jdata},
    {".bnii", with_jdata},
    {".npz", "write the one array with numpy.save, as a .npy file"},
    {".gz", "unpack it with gunzip; only NIfTI is read packed"},
    {".zip", "unpack it"},
}};

}  // namespace

VolumeKind volume_kind(const std::filesystem::path& file) {
    const std::string name = lower_case(file.filename().string());
    for (const char* ending : {".nii", ".nii.gz", ".hdr", ".hdr.gz"}) {
        if (name.ends_with(ending)) {
            return VolumeKind::nifti;
        }
    }
    return has_hdf5_name(file)      ? VolumeKind::hdf5
           : name.ends_with(".mat") ? VolumeKind::matlab
           : name.ends_with(".npy") ? VolumeKind::npy
                                    : VolumeKind::raw;
}

void refuse_foreign_volume(const std::filesystem::path& file) {
    for (const auto& [extension, remedy] : foreign_formats) {
        if (lower_case(file.extension().string()) == extension) {
            throw InputError(
                concat(in_quotes(file.string()), ": ", extension, " files are not read; ", remedy));
        }
    }
}

std::optional<StoredVolume> read_described_volume(const std::filesystem::path& file,
                                                  const std::string& dataset,
                                                  const Surroundings& surroundings) {
    const VolumeKind kind = volume_kind(file);
    if (kind == VolumeKind::nifti || has_nifti_header(file)) {
        return read_nifti_volume(file, surroundings);
    }
    if (kind == VolumeKind::raw) {
        refuse_foreign_volume(file);
        return std::nullopt;
    }
    return kind == VolumeKind::hdf5     ? read_hdf5_volume(file, dataset, surroundings.z_fastest)
           : kind == VolumeKind::matlab ? read_matlab_volume(file, dataset)
                                        : read_npy_volume(file);
}

StoredVolume read_raw_volume(const std::filesystem::path& file, const GridSize& size, VoxelFormat format,
                             bool z_fastest, const char* advice) {
    const VoxelLayout& layout = layout_of(format);
    StoredVolume stored = arrange_axes({layout.element, {size[0], size[1], size[2], layout.components}});
    if (!z_fastest) {
        const std::size_t step = layout.components;
        stored.strides = {step, step * size[0], step * size[0] * size[1], 1};
    }
    const auto expected = static_cast<std::size_t>(stored.array.declared_bytes());
    stored.array.owned = read_file(file);
    const std::size_t found = stored.array.owned.size();
    if (found != expected) {
        throw InputError(concat(
            in_quotes(file.string()), " has ", found, " bytes, but ", shape_text(size),
            " voxels of MediaFormat ", layout.name, " take ", expected, "; ",
            advice != nullptr ? advice : size_advice(found, std::size_t{size[0]} * size[1] * size[2])));
    }
    return stored;
}

Vec3 tidy_edges(const Vec3& edges) {
    if (!std::isfinite(norm(edges)) || std::ranges::min(edges) <= 0) {
        throw InputError(concat("the voxels are ", edges[0], " x ", edges[1], " x ", edges[2],
                                " mm, but their sizes must be above 0; correct the volume's header"));
    }
    const auto tidy = [&](int axis) {
        const double edge = edges[std::ranges::max(edges) > std::ranges::min(edges) * (1 + 1e-3) ? axis : 0];
        return parse_number(concat(std::setprecision(7), edge)).value_or(edge);
    };
    return {tidy(0), tidy(1), tidy(2)};
}

}  // namespace mcsim
