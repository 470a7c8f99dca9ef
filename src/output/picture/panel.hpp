#pragma once

#include <functional>

#include "output/picture/canvas.hpp"
#include "output/scene_view.hpp"

namespace mcsim {

/// What lies under one pixel.
struct SlicePoint {
    std::uint32_t label = 0;  ///< by the true surfaces
    std::size_t voxel = 0;
    std::optional<std::size_t> tally_index;
};

/// One slice of the picture, through the view's focus.
struct Panel {
    const Scene& scene;
    const SceneView& view;
    Plane plane;
    int left = 0, top = 0, width = 0, height = 0;  ///< in pixels
    double scale = 1;  ///< pixels for a grid unit, along an axis that is not stretched

    /// The pixel counts from the panel's corner.
    SlicePoint point_at(int x, int y) const;
    /// Where a point in grid units falls on the canvas.
    Point project(const Vec3& position) const;
};

/// The colour of a point of tissue.
using Colouring = std::function<Colour(const SlicePoint&)>;

/// Draws the slice, with the outlines of its media and its tally, its axes, sources and detectors.
void draw_panel(Canvas& canvas, const Panel& panel, const Colouring& colour_of,
                const std::vector<Polyline>& isodoses = {});

}  // namespace mcsim
