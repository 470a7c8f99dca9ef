#pragma once
// The coarse grid on which the guide estimates where light goes. Lengths are in grid units.

#include <array>
#include <cstddef>
#include <vector>

#include "scene/grid.hpp"

namespace mcsim::guide {

using Counts = std::array<std::size_t, 3>;

/// The voxels from `first` up to, and without, `end`.
struct VoxelBox {
    Counts first{}, end{};

    std::size_t length(int axis) const { return end[axis] - first[axis]; }
    VoxelBox joined(const VoxelBox& other) const;
};

/// A value for each cell of a CellGrid.
using Field = std::vector<float>;

/// Equal cells that fill a box, with one more layer around them, so that every cell has six neighbours.
struct CellGrid {
    /// The cells are nearly cubes, and no more than its voxels along any axis.
    CellGrid(const VoxelBox& filled, std::size_t most_cells, Grid of_voxels = {});

    bool holds(const Vec3& position) const;

    std::size_t index(std::size_t x, std::size_t y, std::size_t z) const {
        return (x + 1) + (y + 1) * strides[1] + (z + 1) * strides[2];
    }

    /// The cell whose centre comes last before a coordinate, and how far it is from there to the next, from 0
    /// to 1.
    struct Between {
        std::size_t cell;
        float share;
    };
    Between between(int axis, double coordinate) const;

    /// Calls `visit(cell, at)` for the cells of one layer, where `at` has its three coordinates.
    template <class Visit>
    void for_layer(std::size_t z, const Visit& visit) const {
        for (std::size_t y = 0; y < counts[1]; ++y) {
            for (std::size_t x = 0; x < counts[0]; ++x) {
                visit(index(x, y, z), Counts{x, y, z});
            }
        }
    }

    VoxelBox box;
    Grid voxels;
    Vec3 low, high;  ///< the corners of the box
    Counts counts{}, strides{};
    Vec3 widths{};
    std::size_t size = 0;  ///< of a Field
};

}  // namespace mcsim::guide
