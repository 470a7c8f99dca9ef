#pragma once
// Gives a volume its shapes, and its true surfaces (docs/surfaces.md).

#include <functional>

#include "geometry/mesh.hpp"

namespace mcsim::geometry {

/// In grid units: what lies within all of some quadrics, or else within a closed mesh.
struct Solid {
    std::uint32_t label = 0;
    std::vector<Quadric> sides;
    std::vector<Triangle> mesh;
};

/// The surfaces that a volume has before any solid is painted.
struct Ground {
    std::function<void(Layer&)> divide;  ///< may be empty
    float widest_gap = 0;                ///< as in Cuts
};

/// Paints the solids in order. With `exactly` the voxels that a surface passes through are cut, and otherwise
/// they take the label of their centre. Gives whether each solid reached a voxel. Throws InputError.
std::vector<char> carve(Volume& volume, const Grid& grid, std::span<const Solid> solids, bool exactly,
                        const Ground& ground = {});

/// The planes of MCX's svmc format, from its eight bytes for each voxel. They must outlive the result.
Ground split_voxels(std::span<const std::uint64_t> voxels);

}  // namespace mcsim::geometry
