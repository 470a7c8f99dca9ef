#pragma once
// Where a source of type glow has its light.

#include "scene/scene.hpp"

namespace mcsim {

struct GlowingVoxels {
    /// `brightness` may be null. `label` is the one that glows, or 0 for all tissue.
    GlowingVoxels(const Volume& volume, const Grid& grid, const VoxelValues& brightness, std::uint32_t label);

    std::vector<std::uint32_t> voxels;
    /// Brightness x volume. A cut voxel counts whole, since points in its other parts are drawn again.
    std::vector<double> lights;
    double light = 0;       ///< brightness x volume of all that glows
    double kept_share = 0;  ///< of the points that are drawn
    Vec3 centre{};          ///< of the light, in grid units
};

}  // namespace mcsim
