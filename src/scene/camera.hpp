#pragma once

#include "scene/scene.hpp"

namespace mcsim {

/// Towards the right of the image, as someone sees it in the volume's frame.
Vec3 camera_right(const Scene& scene);

/// In grid units: tissue nearer than this to where light leaves does not hide it from the camera.
double camera_clearance(const Scene& scene);

}  // namespace mcsim
