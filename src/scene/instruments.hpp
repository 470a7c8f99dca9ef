#pragma once
// What a camera and a probe take in. All is in grid units.

#include <map>

#include "scene/scene.hpp"

namespace mcsim {

/// Towards the right of the image, as someone sees it in the volume's frame.
Vec3 camera_right(const Scene& scene);

/// The share that each voxel has of the tissue within a probe; empty if there is none.
std::map<std::size_t, double> probed_voxels(const Scene& scene, const IsotropicProbe& probe);

}  // namespace mcsim
