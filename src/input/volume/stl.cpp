#include "input/volume/stl.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "input/files.hpp"
#include "input/volume/stored_array.hpp"

namespace mcsim {
namespace {

// A binary file has a title and a count, and for each triangle a normal, three corners and two spare bytes.
constexpr std::size_t stl_title_bytes = 80, stl_header_bytes = 84, stl_triangle_bytes = 50;

std::vector<geometry::Triangle> binary_triangles(std::string_view bytes, std::size_t count) {
    std::vector<geometry::Triangle> triangles(count);
    for (std::size_t i = 0; i < count * 9; ++i) {
        triangles[i / 9][i / 3 % 3][i % 3] =
            load<float>(bytes.data() + stl_header_bytes + i / 9 * stl_triangle_bytes, 3 + i % 9);
    }
    return triangles;
}

std::vector<geometry::Triangle> text_triangles(const std::string& text) {
    std::vector<geometry::Triangle> triangles;
    std::istringstream words(lower_case(text));
    std::size_t corners = 3;
    const auto require = [&](bool holds, const char* cause) {
        if (!holds) {
            throw InputError(concat("triangle ", triangles.size(), " ", cause));
        }
    };
    for (std::string word; words >> word;) {
        if (word.ends_with("solid")) {
            while (words.peek() != '\n' && words.peek() != '\r' && words.get() != EOF) {
            }
        } else if (word == "facet") {
            require(corners == 3, "has fewer than three corners");
            triangles.emplace_back();
            corners = 0;
        } else if (word == "vertex") {
            require(corners < 3, "has more than three corners");
            for (double& coordinate : triangles.back()[corners++]) {
                const auto number = words >> word ? parse_number(word) : std::nullopt;
                require(number.has_value(), "has a corner that is not three numbers with decimal points");
                coordinate = static_cast<float>(number.value_or(0));
            }
        }
    }
    require(corners == 3, "is cut short");
    return triangles;
}

}  // namespace

std::vector<geometry::Triangle> read_stl(const std::filesystem::path& file) {
    const std::string bytes = read_file(file);
    const std::size_t count =
        bytes.size() >= stl_header_bytes ? load<std::uint32_t>(bytes.data() + stl_title_bytes, 0) : 0;
    // Some binary files also begin with "solid", and some have a few bytes after their last triangle.
    const std::size_t size = stl_header_bytes + count * stl_triangle_bytes;
    if (count > 0 && bytes.size() >= size && bytes.size() < size + stl_triangle_bytes) {
        return binary_triangles(bytes, count);
    }
    if (bytes.find('\0') != std::string::npos) {
        throw InputError(concat("it is no STL file, or is cut short: it has ", bytes.size(), " bytes, and ",
                                count, " triangles would take ", size,
                                ". A text file must be ASCII or UTF-8"));
    }
    std::vector triangles = text_triangles(bytes);
    if (triangles.empty()) {
        throw InputError("it has no triangles; save the surface as STL, binary or text");
    }
    return triangles;
}

}  // namespace mcsim
