#include "base/text.hpp"
#include "input/files.hpp"
#include "input/volume_files.hpp"

#ifdef MCSIM_HAS_NIFTI
#include <nifti2_io.h>

#include <algorithm>
#include <memory>

namespace mcsim {
namespace {

Element element_of(const nifti_image& image) {
    // In the order of Element.
    constexpr std::array types{DT_UINT8, DT_INT8,   DT_UINT16, DT_INT16,   DT_UINT32,
                               DT_INT32, DT_UINT64, DT_INT64,  DT_FLOAT32, DT_FLOAT64};
    const auto* found = std::ranges::find(types, image.datatype);
    if (found == types.end()) {
        throw InputError(concat("its voxels are of type ", nifti_datatype_string(image.datatype),
                                "; save them as integers or floats"));
    }
    return static_cast<Element>(found - types.begin());
}

/// x, y, z and the components, which NIfTI keeps on the fourth or the fifth axis.
std::vector<std::size_t> shape_of(const nifti_image& image) {
    std::vector<std::size_t> shape;
    for (int axis = 1; axis <= 7; ++axis) {
        const std::int64_t extent = axis <= image.ndim ? image.dim[axis] : 1;
        if (axis <= 3 || extent != 1) {
            shape.push_back(extent);
        }
    }
    return shape;
}

/// The library's own loader turns NaN into 0, which would make the outside a clear medium.
void read_voxels(const nifti_image& image, StoredArray& array) {
    array.owned.resize(static_cast<std::size_t>(array.declared_bytes()));
    znzFile file = znzopen(image.iname, "rb", nifti_is_gzfile(image.iname));
    const bool whole = !znz_isnull(file) && znzseek(file, image.iname_offset, SEEK_SET) >= 0 &&
                       znzread(array.owned.data(), 1, array.owned.size(), file) == array.owned.size();
    znzclose(file);
    if (!whole) {
        throw InputError("it ends before its last voxel, or is damaged");
    }
    if (image.swapsize > 1 && image.byteorder != nifti_short_order()) {
        nifti_swap_Nbytes(static_cast<std::int64_t>(array.count()), image.swapsize, array.owned.data());
    }
}

void apply_scale(const nifti_image& image, StoredArray& array) {
    if (image.scl_slope == 0 || (image.scl_slope == 1 && image.scl_inter == 0)) {
        return;
    }
    require_memory(static_cast<double>(array.count() * 2 * sizeof(float) + array.owned.size()), "scaling it");
    std::string scaled(array.count() * sizeof(float), '\0');
    for (std::size_t i = 0; i < array.count(); ++i) {
        const auto value = static_cast<float>(array[i] * image.scl_slope + image.scl_inter);
        std::memcpy(&scaled[i * sizeof value], &value, sizeof value);
    }
    array.owned = std::move(scaled);
    array.element = Element::float32;
}

void read_geometry(const nifti_image& image, StoredVolume& stored) {
    const double mm = image.xyz_units == NIFTI_UNITS_METER    ? 1e3
                      : image.xyz_units == NIFTI_UNITS_MICRON ? 1e-3
                                                              : 1;
    if (image.sform_code <= 0 && image.qform_code <= 0) {
        const double depth = image.ndim >= 3 ? image.dz : image.dx;
        stored.voxel_mm = cubic_edge(Vec3{std::abs(image.dx), std::abs(image.dy), std::abs(depth)} * mm);
        return;
    }
    const nifti_dmat44& matrix = image.sform_code > 0 ? image.sto_xyz : image.qto_xyz;
    Frame frame{};
    for (int row = 0; row < 3; ++row) {
        for (int column = 0; column < 4; ++column) {
            frame[row][column] = matrix.m[row][column] * mm;
        }
    }
    stored.frame = frame;
}

}  // namespace

StoredVolume read_nifti_volume(const std::filesystem::path& file) {
    nifti_set_debug_level(0);
    const std::unique_ptr<nifti_image, void (*)(nifti_image*)> image(nifti_image_read(file.c_str(), 0),
                                                                     nifti_image_free);
    if (!image) {
        throw InputError("it has no valid NIfTI header");
    }
    StoredVolume stored = arrange_axes({element_of(*image), shape_of(*image), /*first_fastest=*/true});
    read_geometry(*image, stored);
    read_voxels(*image, stored.array);
    apply_scale(*image, stored.array);
    return stored;
}

}  // namespace mcsim
#else
namespace mcsim {

StoredVolume read_nifti_volume(const std::filesystem::path& /*file*/) {
    throw InputError("this build has no NIfTI support; install libnifti2-dev and build again");
}

}  // namespace mcsim
#endif
