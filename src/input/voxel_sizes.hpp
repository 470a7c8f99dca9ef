#pragma once
// Domain.LengthUnit, Step and Frame, and what the volume's file says of the same.

#include "input/volume/voxel_formats.hpp"

namespace mcsim {

Grid read_grid(const Node& domain, const std::optional<StoredVolume>& stored);

/// Reports a list in Step that has not one thickness for each slice.
void check_slice_counts(const Node& domain, const GridSize& size);

}  // namespace mcsim
