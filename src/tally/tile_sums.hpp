#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tally/layout.hpp"

namespace mcsim {

/// An exact sum, in units of 2^-56.
__extension__ using Sum = __int128;
inline constexpr double sum_unit = 0x1p-56;

inline double to_double(Sum sum) {
    // Three native conversions are several times faster than the library's one.
    const auto high = static_cast<std::int64_t>(sum >> 64);
    const auto middle = static_cast<std::uint32_t>(sum >> 32);
    const auto low = static_cast<std::uint32_t>(sum);
    return (static_cast<double>(high) * 0x1p32 + middle) * 0x1p-24 + low * sum_unit;
}

/// A sum for each cell and batch. Only tiles that light has reached take memory.
class TileSums {
public:
    TileSums() = default;
    TileSums(std::size_t cells, std::uint32_t batches) : batches_(batches), tiles_(cells / tile_cells) {}

    std::uint32_t batches() const { return batches_; }
    std::size_t tile_count() const { return tiles_.size(); }
    std::size_t sums_per_tile() const { return batches_ * tile_cells; }

    /// A tile's sums as [batch][cell], or null if all are zero.
    const Sum* tile(std::size_t index) const { return tiles_[index]; }
    std::vector<std::size_t> lit_tiles() const;

    Sum at(std::size_t cell, std::uint32_t batch) const {
        const Sum* sums = tiles_[cell / tile_cells];
        return sums == nullptr ? 0 : sums[batch * tile_cells + cell % tile_cells];
    }
    /// Over all batches.
    Sum total(std::size_t cell) const {
        Sum sum = 0;
        for (std::uint32_t batch = 0; tiles_[cell / tile_cells] != nullptr && batch < batches_; ++batch) {
            sum += at(cell, batch);
        }
        return sum;
    }

    /// Memory for dark tiles, one after the other, which the caller must fill.
    std::span<Sum> light(const std::vector<std::size_t>& dark_tiles);

    void add(TileSums other);

    /// Its first `cells`, with batch b added to batch b mod `batches`.
    TileSums reduced(std::size_t cells, std::uint32_t batches) const;

private:
    std::uint32_t batches_ = 1;
    std::vector<Sum*> tiles_;
    std::vector<std::unique_ptr<Sum[]>> blocks_;
};

}  // namespace mcsim
