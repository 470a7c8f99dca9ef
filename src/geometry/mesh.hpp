#pragma once
// Closed surfaces of triangles. A point is inside if a ray from it crosses an odd number of them, so neither
// their order nor the way they face matters.

#include <optional>

#include "geometry/layer.hpp"

namespace mcsim::geometry {

using Triangle = std::array<Vec3, 3>;

/// Joins corners that differ by rounding, and drops triangles without area. Throws InputError unless the
/// rest enclose a volume.
void close_seams(std::vector<Triangle>& triangles);

/// The mesh in bodies, whose union it stands for. A shell that lies wholly within another is a hole in that
/// one's body. Shells that cut through each other are in different bodies.
std::vector<std::vector<Triangle>> bodies_of(std::vector<Triangle> triangles);

/// Where the line along x through `point` meets a triangle. The two triangles of an edge work it out with the
/// same arithmetic, so exactly one of them has a line that passes through that edge.
std::optional<double> crossing_of(const Triangle& triangle, const Vec3& point);

/// For each layer of the volume, the triangles that come near it. They are in grid units.
std::vector<std::vector<const Triangle*>> triangles_by_layer(const std::vector<Triangle>& triangles,
                                                             const Volume& volume, const Grid& grid);

/// True if it reached any voxel.
bool paint_mesh(Layer& layer, std::span<const Triangle* const> triangles, std::uint32_t label);

}  // namespace mcsim::geometry
