#pragma once
// Closed surfaces of triangles. A point is inside if a ray from it crosses an odd number of them, so neither
// their order nor the way they face matters.

#include "geometry/layer.hpp"

namespace mcsim::geometry {

using Triangle = std::array<Vec3, 3>;

/// Joins corners that differ by rounding, and drops triangles without area. Throws InputError unless the
/// rest enclose a volume.
void close_seams(std::vector<Triangle>& triangles);

/// For each layer of the volume, the triangles that come near it. They are in grid units.
std::vector<std::vector<const Triangle*>> triangles_by_layer(const std::vector<Triangle>& triangles,
                                                             const Volume& volume, const Grid& grid);

/// True if it reached any voxel.
bool paint_mesh(Layer& layer, std::span<const Triangle* const> triangles, std::uint32_t label);

}  // namespace mcsim::geometry
