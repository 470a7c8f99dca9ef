#include "base/text.hpp"
#include "input/files.hpp"
#include "input/volume/files.hpp"

#ifdef MCSIM_HAS_NIFTI
#include <nifti2_io.h>
#include <zlib.h>

#include <algorithm>
#include <memory>

namespace mcsim {
namespace {

namespace fs = std::filesystem;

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

/// The bytes from `offset` of a file that may be packed. It is read to its end, where gzip's checksum is.
std::string read_checked(const fs::path& path, std::int64_t offset, std::size_t size) {
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.string().c_str(), "rb"), gzclose);
    if (!file) {
        throw InputError(
            concat("cannot open ", in_quotes(path.string()), ": ", std::generic_category().message(errno)));
    }
    std::string bytes(size, '\0');
    const bool whole =
        gzseek(file.get(), offset, SEEK_SET) >= 0 && gzfread(bytes.data(), 1, size, file.get()) == size;
    std::array<char, 1 << 14> rest{};
    while (gzread(file.get(), rest.data(), rest.size()) > 0) {
    }
    int status = Z_OK;
    gzerror(file.get(), &status);
    if (status != Z_OK) {
        throw InputError(in_quotes(path.string()) +
                         " is damaged or cut short: it does not unpack to its checksum");
    }
    if (!whole) {
        throw InputError(in_quotes(path.string()) + " ends before its last voxel");
    }
    return bytes;
}

fs::path without_gz(fs::path file) {
    return lower_case(file.extension().string()) == ".gz" ? file.replace_extension() : file;
}

bool is_half_of_pair(const fs::path& file, std::string_view extension) {
    return lower_case(without_gz(file).extension().string()) == extension;
}

/// The half of a pair with this extension; either half may be packed, whatever the other is.
fs::path other_half(const fs::path& file, const char* extension, const char* in_capitals) {
    const bool capitals =
        without_gz(file).extension().string() != lower_case(without_gz(file).extension().string());
    const fs::path plain = without_gz(file).replace_extension(capitals ? in_capitals : extension);
    const fs::path packed = plain.string() + (capitals ? ".GZ" : ".gz");
    return fs::exists(packed) && (file != without_gz(file) || !fs::exists(plain)) ? packed : plain;
}

fs::path header_of(const fs::path& file) {
    return is_half_of_pair(file, ".img") ? other_half(file, ".hdr", ".HDR") : file;
}

fs::path voxels_of(const fs::path& file) {
    return is_half_of_pair(file, ".hdr") ? other_half(file, ".img", ".IMG") : file;
}

void apply_scale(const nifti_image& image, StoredVolume& stored) {
    StoredArray& array = stored.array;
    if (image.scl_slope == 0 || (image.scl_slope == 1 && image.scl_inter == 0)) {
        return;
    }
    require_memory(static_cast<double>(array.count() * 2 * sizeof(float) + array.owned.size()), "scaling it");
    std::string scaled(array.count() * sizeof(float), '\0');
    for (std::size_t i = 0; i < array.count(); ++i) {
        const auto value = static_cast<float>(array[i] * image.scl_slope + image.scl_inter);
        std::memcpy(&scaled[i * sizeof value], &value, sizeof value);
    }
    stored.rounding = is_real(array.element) ? 0 : std::abs(image.scl_slope);
    array.owned = std::move(scaled);
    array.element = Element::float32;
}

void read_geometry(const nifti_image& image, StoredVolume& stored) {
    const double mm = image.xyz_units == NIFTI_UNITS_METER    ? 1e3
                      : image.xyz_units == NIFTI_UNITS_MICRON ? 1e-3
                                                              : 1;
    if (image.sform_code <= 0 && image.qform_code <= 0) {
        const double depth = image.ndim >= 3 ? image.dz : image.dx;
        stored.edges_mm = tidy_edges(Vec3{std::abs(image.dx), std::abs(image.dy), std::abs(depth)} * mm);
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

bool has_nifti_header(const fs::path& file) {
    nifti_set_debug_level(0);
    if (!is_half_of_pair(file, ".img") || !fs::exists(header_of(file))) {
        return false;
    }
    nifti_image* image = nifti_image_read(header_of(file).string().c_str(), 0);
    const bool valid = image != nullptr;
    nifti_image_free(image);
    return valid;
}

StoredVolume read_nifti_volume(const fs::path& file, const Surroundings& surroundings) {
    const fs::path header = header_of(file);
    const fs::path voxels = voxels_of(file);
    if (header != voxels) {
        surroundings.find(fs::absolute(file == header ? voxels : header));
        read_checked(header, 0, 0);
    }
    nifti_set_debug_level(0);
    const std::unique_ptr<nifti_image, void (*)(nifti_image*)> image(
        nifti_image_read(header.string().c_str(), 0), nifti_image_free);
    if (!image) {
        throw InputError("it has no valid NIfTI header");
    }
    StoredVolume stored = arrange_axes({element_of(*image), shape_of(*image), /*first_fastest=*/true});
    read_geometry(*image, stored);
    // The library's own loader turns NaN into 0, which would make the outside a clear medium.
    stored.array.owned =
        read_checked(voxels, image->iname_offset, static_cast<std::size_t>(stored.array.declared_bytes()));
    if (image->byteorder != nifti_short_order()) {
        stored.array.swap_bytes();
    }
    apply_scale(*image, stored);
    return stored;
}

}  // namespace mcsim
#else
namespace mcsim {

bool has_nifti_header(const std::filesystem::path& file) {
    return file.extension() == ".img" && exists(std::filesystem::path(file).replace_extension(".hdr"));
}

StoredVolume read_nifti_volume(const std::filesystem::path& /*file*/, const Surroundings& /*surroundings*/) {
    throw InputError("this build has no NIfTI support; install libnifti2-dev and build again");
}

}  // namespace mcsim
#endif
