#include "tally/tile_sums.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "base/platform/system.hpp"

namespace mcsim {

std::vector<std::size_t> TileSums::lit_tiles() const {
    std::vector<std::size_t> lit;
    for (std::size_t index = 0; index < tiles_.size(); ++index) {
        if (tiles_[index] != nullptr) {
            lit.push_back(index);
        }
    }
    return lit;
}

std::span<Sum> TileSums::light(const std::vector<std::size_t>& dark_tiles) {
    const std::size_t count = dark_tiles.size() * sums_per_tile();
    if (count == 0) {
        return {};
    }
    Sum* block = blocks_.emplace_back(std::make_unique_for_overwrite<Sum[]>(count)).get();
    prefer_large_pages(block, count * sizeof(Sum));
    for (std::size_t i = 0; i < dark_tiles.size(); ++i) {
        tiles_.at(dark_tiles[i]) = block + i * sums_per_tile();
    }
    return {block, count};
}

TileSums TileSums::reduced(std::size_t cells, std::uint32_t batches) const {
    TileSums fewer(cells, batches);
    std::vector<std::size_t> lit = lit_tiles();
    std::erase_if(lit, [&](std::size_t index) { return index >= fewer.tile_count(); });
    std::ranges::fill(fewer.light(lit), 0);
    for (const std::size_t index : lit) {
        for (std::size_t i = 0; i < sums_per_tile(); ++i) {
            fewer.tiles_[index][i % fewer.sums_per_tile()] += tiles_[index][i];
        }
    }
    return fewer;
}

void TileSums::add(TileSums other) {
    if (blocks_.empty()) {
        *this = std::move(other);
        return;
    }
    const std::vector<std::size_t> lit = other.lit_tiles();
    std::vector<std::size_t> fresh;
    std::ranges::copy_if(lit, std::back_inserter(fresh), [&](std::size_t index) { return !tiles_[index]; });
    if (fresh.size() == lit.size()) {  // nothing is to be added, so the memory changes hands
        for (const std::size_t index : lit) {
            tiles_[index] = other.tiles_[index];
        }
        std::ranges::move(other.blocks_, std::back_inserter(blocks_));
        return;
    }
    std::ranges::fill(light(fresh), 0);
    parallel_for(lit.size(), 256, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            Sum* into = tiles_[lit[i]];
            std::transform(into, into + sums_per_tile(), other.tiles_[lit[i]], into, std::plus());
        }
    });
}

}  // namespace mcsim
