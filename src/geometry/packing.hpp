#pragma once
// From a layer's trees to the cuts that the kernel reads.

#include "geometry/layer.hpp"

namespace mcsim::geometry {

/// Leaves each of the layer's voxels with the label of its centre. The result lacks `row_starts`.
Cuts pack_layer(Layer& layer);

/// Null if no layer has a cut.
std::shared_ptr<Cuts> join_layers(const Volume& volume, const std::vector<Cuts>& layers);

}  // namespace mcsim::geometry
