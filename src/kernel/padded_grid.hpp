#pragma once

#include <cstddef>

#include "kernel/types.hpp"
#include "scene/scene.hpp"

namespace mcsim {

inline constexpr std::size_t tile_cells = TILE_CELLS;

inline std::size_t whole_tiles(std::size_t cells) {
    return (cells + tile_cells - 1) / tile_cells * tile_cells;
}

/// The volume with one more layer on every side, so that leaving needs no bounds test.
struct PaddedGrid {
    explicit PaddedGrid(const Volume& volume)
        : stride_y(volume.size[0] + std::size_t{2}),
          stride_z(stride_y * (volume.size[1] + 2)),
          cells(whole_tiles(stride_z * (volume.size[2] + 2))) {}

    /// Coordinates run from -1 to the volume's size.
    std::size_t index(std::int64_t x, std::int64_t y, std::int64_t z) const {
        return (x + 1) + (y + 1) * stride_y + (z + 1) * stride_z;
    }

    std::size_t stride_y, stride_z, cells;
};

/// Of a tally: the padded grid and then the parts of cut voxels, or else the cells of the bins.
inline std::size_t cells_per_sheet(const Scene& scene) {
    const Volume& volume = *scene.volume;
    return whole_tiles(scene.bins ? scene.bins->cell_labels.size()
                                  : PaddedGrid(volume).cells + (volume.cuts ? volume.cuts->parts.size() : 0));
}

}  // namespace mcsim
