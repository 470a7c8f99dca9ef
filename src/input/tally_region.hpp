#pragma once
// Session.Tally: a volume tally of less than every voxel.

#include "input/json/node.hpp"
#include "scene/scene.hpp"

namespace mcsim {

/// The scene must have its volume and its light.
void read_tally_region(const Node& node, Scene& scene);

Json tally_region_json(const Binning& binning);

}  // namespace mcsim
