#include "base/array_sink.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "base/codec.hpp"

namespace mcsim {
namespace {

std::size_t whole_count(const Array& array) {
    const std::vector<std::size_t> shape = array.stored_shape();
    return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

/// Pages of zeros are passed over, so that the dark part of a volume takes no memory.
void copy_lit_pages(std::string_view bytes, char* into) {
    constexpr std::size_t page = 4096;
    for (std::size_t at = 0; at < bytes.size(); at += page) {
        if (const std::string_view part = bytes.substr(at, page); !is_all_zero(part)) {
            std::ranges::copy(part, into + at);
        }
    }
}

}  // namespace

std::vector<Stretch> stretches_of(const Array& piece) {
    const std::string_view bytes = piece.bytes();
    const std::size_t whole = whole_count(piece) * piece.element_size();
    if (bytes.empty()) {
        return {};
    }
    const std::size_t columns = std::max<std::size_t>(piece.filled_columns.size(), 1);
    std::size_t row = whole / columns;
    for (std::size_t axis = 0; axis < std::min(piece.row_axes, piece.shape.size()); ++axis) {
        row /= std::max<std::size_t>(piece.shape[axis], 1);
    }
    const std::size_t size = bytes.size() / columns;
    if (piece.first_row * row + size > whole / columns || size % row != 0) {
        throw std::logic_error("an array's shape does not match its values");
    }
    std::vector<Stretch> stretches(columns);
    for (std::size_t column = 0; column < columns; ++column) {
        stretches[column] = {column * (whole / columns) + piece.first_row * row,
                             bytes.substr(column * size, size)};
    }
    return stretches;
}

void ArrayGatherer::add(Arrays pieces) {
    for (auto& [path, piece] : pieces) {
        const std::size_t count = whole_count(piece);
        if (piece.bytes().size() == count * piece.element_size()) {
            arrays_[path] = std::move(piece);
            continue;
        }
        Array& whole = arrays_.try_emplace(path, piece.without_values()).first->second;
        whole.shape = piece.shape;
        char* memory = whole.allocate(count);
        for (const auto& [offset, bytes] : stretches_of(piece)) {
            copy_lit_pages(bytes, memory + offset);
        }
    }
}

}  // namespace mcsim
