#pragma once
// The first half of a fluorescent photon's life, as the guide sees it.

#include "guide/diffusion.hpp"

namespace mcsim::guide {

struct Excitation {
    /// For the scene of an emitted wavelength. `duration` and `steps` are as Diffusion takes them.
    Excitation(const Scene& scene, const CellGrid& grid, double duration, std::size_t steps);

    /// The light emitted in a step, given the exciting fluence in it and the light emitted in the one before.
    /// With time reversed it is also the adjoint: from the importance of emitted light to a source of the
    /// exciting light's.
    Field emitted(const Field& fluence, const Field& before) const;

    CellMedia media;
    Diffusion diffusion;
    Field conversion;     ///< the energy emitted in each cell for a unit of the unknown
    double lifetime = 0;  ///< the longest, in grid units
    float released = 1;   ///< the share of the excited molecules that emit within a step
};

}  // namespace mcsim::guide
