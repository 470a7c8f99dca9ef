#pragma once
// A second volume beside the labels, with one number of 0 or more for each voxel.

#include "input/files.hpp"
#include "input/json/node.hpp"
#include "scene/scene.hpp"

namespace mcsim {

/// From a file's name or a JData array. Null if the place is empty, the scene has no volume, or a problem was
/// reported.
VoxelValues read_voxel_values(const Node& node, const Surroundings& surroundings, const Scene& scene);

Json voxel_values_json(const Scene& scene, const std::vector<float>& values);

}  // namespace mcsim
