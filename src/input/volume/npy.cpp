// NumPy's .npy format: a magic word, the length of a header, that header as a Python dict, and the data.

#include <algorithm>

#include "base/text.hpp"
#include "input/files.hpp"
#include "input/volume/files.hpp"

namespace mcsim {
namespace {

/// The text between `open` and `close` in the value of `key`.
std::string_view value_of(std::string_view header, std::string_view key, char open, char close) {
    const std::size_t begin = header.find(open, header.find(':', header.find(key)));
    const std::size_t end = begin == std::string::npos ? begin : header.find(close, begin + 1);
    if (end == std::string::npos) {
        throw InputError(concat("its .npy header lacks ", key));
    }
    return header.substr(begin + 1, end - begin - 1);
}

/// `type` is a byte order and then a code, as in "<f4".
Element element_of(std::string_view type) {
    // In the order of Element.
    constexpr std::array<std::string_view, 10> codes{"u1", "i1", "u2", "i2", "u4",
                                                     "i4", "u8", "i8", "f4", "f8"};
    const auto* found = std::ranges::find(codes, type == "|b1" ? "u1" : type.substr(type.empty() ? 0 : 1));
    if (found == codes.end()) {
        throw InputError("its values are of type " + in_quotes(type) +
                         "; save them as integers, float32 or float64");
    }
    return static_cast<Element>(found - codes.begin());
}

std::vector<std::size_t> shape_of(std::string_view tuple) {
    std::vector<std::size_t> shape;
    std::istringstream extents{std::string(tuple)};
    for (std::size_t extent = 0; extents >> extent; extents.ignore(1)) {
        shape.push_back(extent);
    }
    return shape;
}

}  // namespace

StoredArray read_npy_array(const std::filesystem::path& file) {
    constexpr std::size_t version_at = 6;
    constexpr std::size_t length_at = 8;
    std::string bytes = read_file(file);
    if (!bytes.starts_with("\x93NUMPY") || bytes.size() < length_at + sizeof(std::uint32_t)) {
        throw InputError("it is not a .npy file; write it with numpy.save");
    }
    const bool short_length = bytes[version_at] == 1;
    const std::size_t start = length_at + (short_length ? sizeof(std::uint16_t) : sizeof(std::uint32_t));
    const std::string header = bytes.substr(start, short_length ? load<std::uint16_t>(&bytes[length_at], 0)
                                                                : load<std::uint32_t>(&bytes[length_at], 0));
    const std::string_view type = value_of(header, "descr", '\'', '\'');
    StoredArray array{element_of(type), shape_of(value_of(header, "shape", '(', ')')),
                      value_of(header, "fortran_order", ':', ',').ends_with("True")};
    array.owned = std::move(bytes.erase(0, start + header.size()));
    if (static_cast<double>(array.owned.size()) != array.declared_bytes()) {
        throw InputError(concat("it has ", array.owned.size(), " bytes of values, but its header calls for ",
                                fixed(array.declared_bytes(), 0)));
    }
    if (type.starts_with('>')) {
        array.swap_bytes();
    }
    return array;
}

StoredVolume read_npy_volume(const std::filesystem::path& file) {
    return arrange_axes(read_npy_array(file));
}

}  // namespace mcsim
