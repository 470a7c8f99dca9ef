#pragma once
// HDF5's shuffle and deflate filters, run outside the library so that every core can take part.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/array.hpp"

namespace mcsim {

/// The length of a chunk of an array that grows.
std::size_t growth_step(const Array& array);

/// How an array is cut into chunks, each of which is one stretch of its memory.
class Chunks {
public:
    /// Of the array's values, only their type counts.
    explicit Chunks(const Array& array);

    /// 0 for a scalar or an empty array, which HDF5 cannot store in chunks.
    std::size_t count() const { return count_; }
    std::vector<std::size_t> shape() const;
    /// The indices of a chunk's first element.
    std::vector<std::size_t> origin(std::size_t chunk) const;

    /// Where a chunk starts among the array's bytes, and how many it has.
    std::size_t offset(std::size_t chunk) const;
    std::size_t size(std::size_t chunk) const;
    std::size_t chunk_at(std::size_t offset) const;

    struct Encoded {
        std::string bytes;  ///< as the filters leave them; empty if all are zero, and need not be stored
        std::uint32_t checksum = 0;  ///< the CRC-32 of the plain bytes
    };
    Encoded encode(std::string_view bytes) const;

    /// The CRC-32 of the whole array, from those of its chunks. A chunk without one is zero.
    std::uint32_t checksum(const std::vector<std::optional<std::uint32_t>>& of_chunks) const;

private:
    std::size_t full_size() const { return chunk_shape_[cut_axis_] * step_bytes_; }
    std::size_t axis_bytes() const { return array_shape_[cut_axis_] * step_bytes_; }

    std::size_t element_size_ = 0;
    std::vector<std::size_t> array_shape_;
    std::vector<std::size_t> chunk_shape_;     ///< ones, then part of the cut axis, then whole axes
    std::vector<std::size_t> filled_columns_;  ///< if any, the two shapes above are those in memory
    std::size_t cut_axis_ = 0;
    std::size_t step_bytes_ = 0;  ///< from one index of the cut axis to the next
    std::size_t cuts_ = 0;        ///< chunks along the cut axis
    std::size_t count_ = 0;
};

}  // namespace mcsim
