#pragma once
// The axes of the picture and the report: their names, their scales and which way is up.

#include <array>
#include <string>
#include <vector>

#include "kernel/light.hpp"
#include "scene/scene.hpp"

namespace mcsim {

/// One axis of the grid. A coordinate c in grid units is at `origin + c * step` mm.
struct ViewAxis {
    std::string name;
    std::vector<double> faces;  ///< of its slices, in grid units, from 0 to its length
    double origin = 0;
    double step = 1;
    bool leftward = false;  ///< how the grid runs when the axis is drawn across
    bool downward = false;  ///< and when it is drawn upright

    double length() const { return faces.back(); }
    double mm(double coordinate) const { return origin + coordinate * step; }
};

/// The axes of the grid that are nearest to the frame's x, y and z.
std::array<int, 3> frame_order(const Grid& grid);

/// The frame's coordinates rise to the right and upward, and without a frame the grid's do. The exception is
/// a slab with no frame that is lit through its low face: its depth runs downward. `beam` is the first
/// source's.
std::array<ViewAxis, 3> view_axes(const Scene& scene, const BeamAxis& beam);

}  // namespace mcsim
