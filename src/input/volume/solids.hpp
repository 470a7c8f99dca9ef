#pragma once
// Shapes as exact solids, in any unit and on any grid.

#include "geometry/carve.hpp"
#include "input/files.hpp"
#include "input/optode_units.hpp"

namespace mcsim {

/// Each gives no sides if it reported a problem. In voxels, a Sphere and an UpperSpace count from 0 and the
/// others from `origin`, as in MCX.
struct SolidReader {
    std::vector<Quadric> sphere(const Node& shape) const;
    std::vector<Quadric> box(const Node& shape) const;
    std::vector<Quadric> cylinder(const Node& shape) const;
    std::vector<Quadric> upper_space(const Node& shape) const;
    /// Between the first two numbers of a list, in mm.
    std::vector<Quadric> slab(int axis, const Node& limits) const;

    /// In grid units. `stored` becomes the shape with its triangles in it, for a dump.
    std::vector<geometry::Triangle> mesh(const Node& shape, const Surroundings& surroundings,
                                         Json& stored) const;

    const Grid& grid;
    OptodeUnits units;  ///< with an origin of 0
    Vec3 origin;
};

/// The voxels with begin <= index < end on each axis.
std::vector<Quadric> voxel_box(const Grid& grid, const Vec3& begin, const Vec3& end);

/// At most 1e9 in size.
double read_coordinate(const Node& node);

}  // namespace mcsim
