#pragma once
// Where light starts to diffuse, and where the goal collects it, as weighted points in grid coordinates.

#include <vector>

#include "scene/subject.hpp"

namespace mcsim::guide {

struct Spot {
    Vec3 position{};
    double weight = 1;
};
using Spots = std::vector<Spot>;

/// Where photons first lose their direction, from a sample of rays.
struct Emission {
    std::vector<Spots>
        by_map;       ///< for each source that is kept apart, or for all; the weights are of one photon
    double time = 0;  ///< the earliest at which one enters the tissue, in grid units
};
Emission emission_of(const Scene& scene);

/// Each sum that the goal wants to the same relative error: a receiver, a region, an image or a band of
/// rings.
struct Targets {
    std::vector<Spots> named;
    std::vector<Spots> rings;
};
Targets targets_of(const Scene& scene, const Subject& goal);

}  // namespace mcsim::guide
