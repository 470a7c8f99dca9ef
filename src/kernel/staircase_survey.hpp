#pragma once

#include "scene/scene.hpp"

namespace mcsim {

/// From 0 to 1: the share of the light that meets a sloping step of n, which voxels turn into a staircase. A
/// step under 0.3 counts in proportion. It is a rough figure, from a few photons at the first wavelength.
double staircase_exposure(const Scene& scene);

}  // namespace mcsim
