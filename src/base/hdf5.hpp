#pragma once
// Handles and exceptions over HDF5's C interface.

#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mcsim::hdf5 {

/// A failed call. The message is the innermost cause that HDF5 gave, and names no file.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// HDF5 may be built without thread safety: hold this around every call, and while any Handle lives.
/// It also keeps HDF5 from printing its errors.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock();

[[noreturn]] void throw_last_error();

/// Passes on what an HDF5 call returned, unless it failed.
template <class Status>
Status check(Status status) {
    if (status < 0) {
        throw_last_error();
    }
    return status;
}

/// Owns an identifier of any kind: `const Handle space(H5Dget_space(dataset));`.
class Handle {
public:
    explicit Handle(hid_t id) : id_(check(id)) {}
    Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
    Handle& operator=(Handle&&) = delete;
    ~Handle();

    operator hid_t() const { return id_; }

    /// Closing writes, and the destructor cannot report a failure.
    void close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

private:
    hid_t id_;
};

/// The settings with which every file is opened or created.
Handle file_access();

Handle open_for_reading(const std::filesystem::path& file);

/// The extent of a dataset; empty for a scalar.
std::vector<std::size_t> shape_of(hid_t dataset);

/// The attribute that holds the CRC-32 of a dataset's values, in their own type and in C order.
inline constexpr const char* checksum_attribute = "mcsim_crc32";
std::uint32_t checksum_of(std::string_view bytes);

/// Throws Error if the dataset has a checksum, and these bytes, which were read from it, have another.
void verify_checksum(hid_t dataset, std::string_view bytes);

/// A dataset that holds one string, of fixed or variable length. Its checksum is verified.
std::string read_text(hid_t location, const std::string& dataset);

/// The strings of a dataset; none if it holds something else.
std::vector<std::string> read_texts(hid_t dataset);

std::vector<std::string> member_names(hid_t group);

/// The strings of an attribute; none if there is no such attribute, or if it holds something else.
std::vector<std::string> read_text_attribute(hid_t object, const std::string& name);

}  // namespace mcsim::hdf5
