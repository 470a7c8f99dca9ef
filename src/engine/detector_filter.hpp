#pragma once

#include <cstdint>
#include <vector>

#include "scene/scene.hpp"

namespace mcsim {

/// The bits by which the kernel skips the detectors, for light that leaves far from them all
/// (cl/score/detectors.cl).
std::vector<std::uint32_t> detector_filter(const Scene& scene);

}  // namespace mcsim
