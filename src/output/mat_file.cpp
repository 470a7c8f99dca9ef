// The format is in MathWorks' "MAT-File Format": elements of a type, a length and data, padded to 8 bytes.

#include "output/mat_file.hpp"

#include <deque>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "output/files.hpp"

namespace mcsim {
namespace {

enum : std::uint32_t { int8_element = 1, int32_element = 5, uint32_element = 6, matrix_element = 14 };

std::string tag(std::uint32_t type, std::size_t bytes) {
    return std::string(bytes_of(std::array{type, static_cast<std::uint32_t>(bytes)}));
}

std::string padding_after(std::size_t bytes) {
    return std::string(-bytes % 8,
                       0);  // NOLINT(modernize-return-braced-init-list): braces would list characters
}

std::string element(std::uint32_t type, std::string_view bytes) {
    return concat(tag(type, bytes.size()), bytes, padding_after(bytes.size()));
}

std::string variable_name(const std::string& path) {
    std::string name;
    for (const char character : path) {
        name += character == '/'   ? "_"
                : character == '+' ? "_high"
                : character == '-' ? "_low"
                                   : std::string(1, character);
    }
    return name;
}

/// All that comes before its values.
std::string head_of(const std::string& path, const Array& array) {
    // MATLAB's class and type of element, in the order of Array::Values.
    constexpr std::array<std::pair<std::uint32_t, std::uint32_t>, std::variant_size_v<Array::Values>> codes{
        {{7, 7}, {6, 9}, {9, 2}, {11, 4}, {12, 5}, {13, 6}, {15, 13}, {14, 12}}};
    const auto [kind, type] = codes.at(array.values.index());
    const std::size_t bytes = array.bytes().size();
    if (bytes >= INT32_MAX - 1024) {
        throw InputError(concat("/", path, " takes ", byte_size(static_cast<double>(bytes)),
                                ", and a MAT-file's limit is 2 GB; read it with h5read"));
    }
    std::vector<std::int32_t> extents(array.shape.rbegin(), array.shape.rend());
    extents.resize(std::max<std::size_t>(extents.size(), 2), 1);
    const std::string head = element(uint32_element, bytes_of(std::array{kind, 0U})) +
                             element(int32_element, bytes_of(extents)) +
                             element(int8_element, variable_name(path)) + tag(type, bytes);
    return tag(matrix_element, head.size() + bytes + padding_after(bytes).size()) + head;
}

/// With the columns that are all zero.
Array whole_table(const Array& table) {
    Array whole = table.without_values();
    const std::size_t width = table.element_size();
    char* memory = whole.allocate(table.shape[0] * table.shape[1]);
    for (std::size_t i = 0; i < table.bytes().size() / width; ++i) {
        table.bytes().copy(
            memory + (i % table.shape[0] * table.shape[1] + table.filled_columns[i / table.shape[0]]) * width,
            width, i * width);
    }
    return whole;
}

}  // namespace

void write_mat_file(const std::filesystem::path& file, const Arrays& arrays) {
    std::deque<std::string> texts{"MATLAB 5.0 MAT-file, written by mcsim"};
    texts[0].resize(116, ' ');
    texts[0] += std::string(9, 0) + "\1IM";
    std::deque<Array> tables;
    std::vector<std::string_view> parts{texts[0]};
    for (const auto& [path, stored] : arrays) {
        const Array& array =
            stored.filled_columns.empty() ? stored : tables.emplace_back(whole_table(stored));
        parts.emplace_back(texts.emplace_back(head_of(path, array)));
        parts.push_back(array.bytes());
        parts.emplace_back(texts.emplace_back(padding_after(array.bytes().size())));
    }
    write_parts(file, parts);
}

}  // namespace mcsim
