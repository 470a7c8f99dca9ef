#include "input/volume/hdf5_arrays.hpp"

#include "base/hdf5.hpp"
#include "base/text.hpp"
#include "input/files.hpp"
#include "input/volume/files.hpp"

namespace mcsim {
namespace {

using hdf5::check;
using hdf5::Handle;

/// Gives what `read` makes of the open file. `wanted` says what was looked for, should HDF5 fail.
template <class Read>
auto with_file(const std::filesystem::path& path, const std::string& wanted, const Read& read) {
    const auto lock = hdf5::lock();
    try {
        const Handle file = hdf5::open_for_reading(path);
        return read(file);
    } catch (const hdf5::Error& error) {
        throw InputError(
            concat("cannot read ", wanted, " from ", in_quotes(path.string()), ": ", error.what()));
    }
}

/// The type and shape, without the data.
StoredArray describe(hid_t dataset) {
    const Handle type(H5Dget_type(dataset));
    const std::size_t width = H5Tget_size(type);
    StoredArray array{width <= 4 ? Element::float32 : Element::float64, hdf5::shape_of(dataset)};
    if (H5Tget_class(type) == H5T_INTEGER || H5Tget_class(type) == H5T_ENUM) {
        const int doublings = width <= 1 ? 0 : width <= 2 ? 1 : width <= 4 ? 2 : 3;
        array.element = static_cast<Element>(2 * doublings + (H5Tget_sign(type) == H5T_SGN_2 ? 1 : 0));
    }
    return array;
}

/// HDF5's own error for a filter that it lacks speaks only of a folder of plug-ins.
void require_filters(hid_t dataset) {
    const Handle properties(H5Dget_create_plist(dataset));
    for (int i = 0; i < check(H5Pget_nfilters(properties)); ++i) {
        std::array<char, 64> name{};
        const H5Z_filter_t filter = check(
            H5Pget_filter2(properties, i, nullptr, nullptr, nullptr, name.size(), name.data(), nullptr));
        if (H5Zfilter_avail(filter) <= 0) {
            throw hdf5::Error(concat("it is packed with filter ", filter, ", ", in_quotes(name.data()),
                                     ", which this HDF5 library lacks; write it again with h5py's ",
                                     R"(compression="gzip")"));
        }
    }
}

void read_data(hid_t dataset, StoredArray& array) {
    require_filters(dataset);
    // In the order of Element.
    const std::array types{H5T_NATIVE_UINT8,  H5T_NATIVE_INT8,  H5T_NATIVE_UINT16, H5T_NATIVE_INT16,
                           H5T_NATIVE_UINT32, H5T_NATIVE_INT32, H5T_NATIVE_UINT64, H5T_NATIVE_INT64,
                           H5T_NATIVE_FLOAT,  H5T_NATIVE_DOUBLE};
    require_memory(2 * array.declared_bytes(), "a dataset of " + shape_text(array.shape));
    array.owned.resize(static_cast<std::size_t>(array.declared_bytes()));
    if (!array.owned.empty()) {
        check(H5Dread(dataset, types[static_cast<int>(array.element)], H5S_ALL, H5S_ALL, H5P_DEFAULT,
                      array.owned.data()));
    }
}

std::string only_volume(hid_t file) {
    H5G_info_t root{};
    check(H5Gget_info(file, &root));
    std::vector<std::string> names;
    std::string listed;
    for (hsize_t i = 0; i < root.nlinks; ++i) {
        std::array<char, 256> name{};
        check(H5Lget_name_by_idx(file, ".", H5_INDEX_NAME, H5_ITER_INC, i, name.data(), name.size(),
                                 H5P_DEFAULT));
        const Handle object(H5Oopen(file, name.data(), H5P_DEFAULT));
        if (H5Iget_type(object) == H5I_DATASET && hdf5::shape_of(object).size() >= 3) {
            names.emplace_back(name.data());
            listed += " /" + names.back();
        }
    }
    if (names.size() != 1) {
        throw InputError(
            concat("its root has ", names.size(), " volumes", listed, "; name one in Domain.Dataset"));
    }
    return names[0];
}

/// The numbers of an attribute, which must have `one` or `other` many; none if it is absent.
std::vector<double> read_numbers(hid_t dataset, const char* name, std::size_t one, std::size_t other) {
    if (check(H5Aexists(dataset, name)) == 0) {
        return {};
    }
    const Handle attribute(H5Aopen(dataset, name, H5P_DEFAULT));
    const auto count =
        static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute)))));
    if (count != one && count != other) {
        throw InputError(
            concat("its attribute ", name, " has ", count, " numbers, not ", one, " or ", other));
    }
    std::vector<double> numbers(count);
    check(H5Aread(attribute, H5T_NATIVE_DOUBLE, numbers.data()));
    return numbers;
}

/// Three sizes are in the order of the dataset's own axes.
void read_geometry(hid_t dataset, bool z_fastest, StoredVolume& stored) {
    for (const auto& [name, mm] : {std::pair{"element_size_um", 1e-3}, std::pair{"voxel_size", 1.0}}) {
        if (const auto edges = read_numbers(dataset, name, 1, 3); !edges.empty()) {
            const Vec3 stated = tidy_edges(Vec3{edges.front(), edges[edges.size() / 2], edges.back()} * mm);
            stored.edges_mm = z_fastest ? stated : Vec3{stated[2], stated[1], stated[0]};
        }
    }
    if (const auto matrix = read_numbers(dataset, "affine", 12, 16); !matrix.empty()) {
        Frame frame{};
        for (std::size_t i = 0; i < 12; ++i) {
            frame[i / 4][i % 4] = matrix[i];
        }
        stored.frame = frame;
    }
}

}  // namespace

bool has_hdf5_name(const std::filesystem::path& file) {
    const std::string extension = lower_case(file.extension().string());
    return extension == ".h5" || extension == ".hdf5";
}

StoredArray read_hdf5_array(const std::filesystem::path& file, const std::string& dataset) {
    return with_file(file, dataset, [&](hid_t root) {
        const Handle data(H5Dopen2(root, dataset.c_str(), H5P_DEFAULT));
        StoredArray array = describe(data);
        read_data(data, array);
        return array;
    });
}

std::string read_stored_input(const std::filesystem::path& file) {
    return with_file(file, "the /input of an mcsim result",
                     [](hid_t root) { return hdf5::read_text(root, "/input"); });
}

std::string read_stored_summary(const std::filesystem::path& file) {
    return with_file(file, "the /summary of an mcsim result", [](hid_t root) {
        return H5Lexists(root, "summary", H5P_DEFAULT) > 0 ? hdf5::read_text(root, "/summary") : "";
    });
}

StoredVolume read_hdf5_volume(const std::filesystem::path& file, const std::string& dataset, bool z_fastest) {
    return with_file(file, dataset.empty() ? "a volume" : dataset, [&](hid_t root) {
        const Handle data(
            H5Dopen2(root, (dataset.empty() ? only_volume(root) : dataset).c_str(), H5P_DEFAULT));
        StoredArray array = describe(data);
        if (!z_fastest && array.shape.size() == 2) {
            array.shape.insert(array.shape.begin(), 1);
        }
        StoredVolume stored = arrange_axes(std::move(array));
        if (!z_fastest) {
            std::swap(stored.size[0], stored.size[2]);
            std::swap(stored.strides[0], stored.strides[2]);
        }
        read_geometry(data, z_fastest, stored);
        read_data(data, stored.array);
        return stored;
    });
}

StoredVolume read_matlab_volume(const std::filesystem::path& file, const std::string& variable) {
    if (const auto lock = hdf5::lock(); H5Fis_hdf5(file.string().c_str()) <= 0) {
        throw InputError(
            in_quotes(file.string()) +
            " is not a MAT-file of version 7.3; save it in MATLAB with '-v7.3', or convert it to "
            ".npy with scipy.io.loadmat and numpy.save");
    }
    // MATLAB's first index runs fastest, so HDF5 sees its axes in reverse.
    return read_hdf5_volume(file, variable, /*z_fastest=*/false);
}

}  // namespace mcsim
