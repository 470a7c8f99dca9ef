#pragma once

#include "input/files.hpp"
#include "input/json/node.hpp"
#include "scene/scene.hpp"

namespace mcsim {

/// What each coordinate of the volume's corner is called in the input: 0, or 1 for OriginType 0.
double read_origin(const Node& root);

/// The media, the volume, its voxel size and its frame. `extra_shapes` are lists to paint over it. The scene
/// is left without a volume if a problem stood in the way. True if MCX would paint the same from those lists.
bool read_domain(const Node& root, const std::vector<Node>& extra_shapes, double origin,
                 const Surroundings& surroundings, Scene& scene);

}  // namespace mcsim
