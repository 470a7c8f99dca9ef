#include "base/hdf5.hpp"

#include <zlib.h>

#include <array>

#include "base/hdf5_heap.hpp"
#include "base/text.hpp"

namespace mcsim::hdf5 {
namespace {

/// For a failed system call HDF5 lists descriptors and buffers; only the system's own words help a user.
std::string plain_cause(const std::string& description) {
    const std::string opening = "error message = '";
    const std::size_t found = description.find(opening);
    if (found == std::string::npos) {
        return description;
    }
    const std::size_t begin = found + opening.size();
    return description.substr(begin, description.find('\'', begin) - begin);
}

std::vector<std::string> read_strings(hid_t object, hid_t type, hid_t space, const ReadAs& read) {
    const std::size_t count = check(H5Sget_simple_extent_npoints(space));
    std::vector<std::string> strings;
    if (H5Tget_class(type) != H5T_STRING || count == 0) {
        return strings;
    }
    if (check(H5Tis_variable_str(type)) > 0) {
        return read_heap_strings(object, count, read);
    }
    const std::size_t width = H5Tget_size(type);
    std::string all(count * width, 0);
    check(read(type, all.data()));
    for (std::size_t i = 0; i < count; ++i) {
        strings.emplace_back(all.substr(i * width, width).c_str());
    }
    return strings;
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock() {
    static std::recursive_mutex mutex;
    // HDF5 1.10 keeps the identifier of a file that it failed to close, and crashes on it at exit.
    [[maybe_unused]] static const herr_t no_clean_up = H5dont_atexit();
    std::unique_lock held(mutex);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // a setting of each thread
    return held;
}

void throw_last_error() {
    std::string description = "HDF5 gave no cause";
    const auto keep = [](unsigned /*depth*/, const H5E_error2_t* error, void* kept) -> herr_t {
        if (error->desc != nullptr) {
            *static_cast<std::string*>(kept) = error->desc;
        }
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &description);
    throw Error(plain_cause(description));
}

Handle::~Handle() {
    if (id_ >= 0) {
        H5Idec_ref(id_);
    }
}

Handle file_access() {
    Handle access(H5Pcreate(H5P_FILE_ACCESS));
    // The heap is read through the descriptor that this driver has.
    check(H5Pset_fapl_sec2(access));
    // Many clusters' file systems have no locks. None is needed, since a file gets its name once it is whole.
    check(H5Pset_file_locking(access, false, true));
    return access;
}

Handle open_for_reading(const std::filesystem::path& file) {
    const Handle access = file_access();
    return Handle(H5Fopen(file.string().c_str(), H5F_ACC_RDONLY, access));
}

std::uint32_t checksum_of(std::string_view bytes) {
    return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

void verify_checksum(hid_t dataset, std::string_view bytes) {
    if (check(H5Aexists(dataset, checksum_attribute)) == 0) {
        return;
    }
    const Handle attribute(H5Aopen(dataset, checksum_attribute, H5P_DEFAULT));
    std::uint32_t stored = 0;
    if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == 1) {
        check(H5Aread(attribute, H5T_NATIVE_UINT32, &stored));
    }
    if (stored != checksum_of(bytes)) {
        std::array<char, 256> path{};
        check(H5Iget_name(dataset, path.data(), path.size()));
        throw Error(concat(path.data(), " has changed since it was written: its checksum differs"));
    }
}

std::vector<std::size_t> shape_of(hid_t dataset) {
    const Handle space(H5Dget_space(dataset));
    std::vector<hsize_t> extent(check(H5Sget_simple_extent_ndims(space)));
    check(H5Sget_simple_extent_dims(space, extent.data(), nullptr));
    return {extent.begin(), extent.end()};
}

std::vector<std::string> member_names(hid_t group) {
    std::vector<std::string> names;
    const auto collect = [](hid_t /*group*/, const char* name, const H5L_info_t* /*info*/, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(name);
        return herr_t{0};
    };
    check(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names));
    return names;
}

std::vector<std::string> read_texts(hid_t dataset) {
    return read_strings(
        dataset, Handle(H5Dget_type(dataset)), Handle(H5Dget_space(dataset)),
        [&](hid_t as, void* buffer) { return H5Dread(dataset, as, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer); });
}

std::string read_text(hid_t location, const std::string& dataset) {
    const Handle data(H5Dopen2(location, dataset.c_str(), H5P_DEFAULT));
    auto strings = read_texts(data);
    if (strings.size() != 1) {
        throw Error(dataset + " is not one string");
    }
    verify_checksum(data, strings.front());
    return std::move(strings.front());
}

std::vector<std::string> read_text_attribute(hid_t object, const std::string& name) {
    if (check(H5Aexists(object, name.c_str())) == 0) {
        return {};
    }
    const Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute));
    return read_strings(object, type, Handle(H5Aget_space(attribute)),
                        [&](hid_t as, void* buffer) { return H5Aread(attribute, as, buffer); });
}

}  // namespace mcsim::hdf5
