#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "base/codec.hpp"
#include "base/zeroed.hpp"

namespace mcsim {

/// An n-dimensional array in C order: the last index runs fastest.
struct Array {
    using Values = std::variant<Zeroed<float>, Zeroed<double>, Zeroed<std::uint8_t>, Zeroed<std::uint16_t>,
                                Zeroed<std::int32_t>, Zeroed<std::uint32_t>, Zeroed<std::uint64_t>,
                                Zeroed<std::int64_t>>;

    Values values;
    std::vector<std::size_t> shape;
    /// A name for each dimension. One that is also the path of a 1-D array has that array as its scale.
    std::vector<std::string> axes;
    std::string units;  ///< "1" for a pure number
    /// If not empty, the array is a table that is zero but in these columns, and `values` holds only them,
    /// one whole column after the other.
    std::vector<std::size_t> filled_columns;

    /// An array may be a piece of itself (ArraySink). `values` then holds only some indices of the first
    /// axis, from this one on.
    std::size_t first_row = 0;
    /// With 2, its rows count through the first two axes.
    std::size_t row_axes = 1;
    /// A list whose length is not known in advance: its shape reaches to the end of each piece.
    bool grows = false;

    /// The shape of `values`, if they are whole.
    std::vector<std::size_t> stored_shape() const {
        return filled_columns.empty() ? shape : std::vector{filled_columns.size(), shape[0]};
    }

    std::string_view bytes() const {
        return std::visit([](const auto& held) { return bytes_of(held); }, values);
    }

    std::size_t element_size() const {
        return std::visit([](const auto& held) { return sizeof(held[0]); }, values);
    }

    /// Makes sure of `count` values, zero if they are new, and gives their memory.
    char* allocate(std::size_t count) {
        std::visit([&](auto& held) { held.resize(count); }, values);
        return std::visit([](auto& held) { return reinterpret_cast<char*>(held.data()); }, values);
    }

    /// Its type, shape and names.
    Array without_values() const {
        const auto none = [](const auto& held) { return Values(std::decay_t<decltype(held)>()); };
        return {std::visit(none, values), shape, axes, units, filled_columns, 0, 1, grows};
    }

    template <class T>
    const Zeroed<T>& as() const {
        return std::get<Zeroed<T>>(values);
    }
};

/// Arrays by path, such as "fluence" or "detected/weight".
using Arrays = std::map<std::string, Array>;

}  // namespace mcsim
