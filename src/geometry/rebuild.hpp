#pragma once

#include "geometry/carve.hpp"

namespace mcsim::geometry {

/// The surfaces that a volume's labels stand for: in each voxel near one, a plane, or two across a thin
/// layer. Every voxel's centre keeps its label. `labels` must outlive the result, and not be those that are
/// carved.
Ground rebuilt_surfaces(const std::array<std::uint32_t, 3>& size, std::span<const std::uint32_t> labels);

}  // namespace mcsim::geometry
