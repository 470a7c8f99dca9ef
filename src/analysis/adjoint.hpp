#pragma once
// MCX's adjoint outputs: how the fluence at each detector changes with each voxel's properties.
//
// Model: diffusion, to first order. With the fluences s of a source and d of a detector that shines, a
// voxel's volume V and G = grad s . grad d, the derivatives are -s d V for mua and -G V for the diffusion
// coefficient D = 1 / (3 mus'). Reference: S. R. Arridge, Inverse Problems 15, R41 (1999).

#include "analysis/volumes.hpp"

namespace mcsim {

struct AdjointMap {
    std::string name;  ///< of the property
    std::string units;
    Zeroed<float> values;  ///< [part][pair][voxel], where the detector runs fastest among the pairs
};

/// One or two, as the scene's output type says.
std::vector<AdjointMap> adjoint_maps(const Scene& scene, const VolumeParts& fluence);

/// Adds /adjoint/...
void add_adjoint(const Scene& scene, const VolumeParts& fluence, ArrayBuilder& arrays);

}  // namespace mcsim
