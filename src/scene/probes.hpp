#pragma once
// What an isotropic probe takes in.

#include <vector>

#include "scene/scene.hpp"

namespace mcsim {

struct ProbedVoxel {
    std::size_t voxel;
    double share;  ///< of the tissue within the probe
};

/// Empty if the probe holds no tissue. In two dimensions it is a disk.
std::vector<ProbedVoxel> probed_voxels(const Scene& scene, const IsotropicProbe& probe);

}  // namespace mcsim
