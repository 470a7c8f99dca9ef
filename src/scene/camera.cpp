#include "scene/camera.hpp"

#include <algorithm>

namespace mcsim {

Vec3 camera_right(const Scene& scene) {
    return cross(scene.camera.direction, scene.camera.up) * (scene.grid.is_mirrored() ? -1 : 1);
}

// The steps of a surface of voxels must cast no shadows, and nor must the seams of a true one.
double camera_clearance(const Scene& scene) {
    if (scene.surfaces == Surfaces::smooth || scene.volume->cuts) {
        return 0.25 * scene.grid.least_edge();
    }
    double step = scene.grid.least_edge();
    for (int axis = 0; scene.grid.is_uneven() && axis < 3; ++axis) {
        std::vector<double> slices = (*scene.grid.slices)[axis].thicknesses;
        std::ranges::sort(slices);
        step = std::max(step, slices[(slices.size() - 1) / 2]);
    }
    return 2 * step;
}

}  // namespace mcsim
