#pragma once
// How much of a cut voxel each label has.

#include "geometry/layer.hpp"

namespace mcsim::geometry {

/// The share of a voxel where normal . x is at most `height`, exactly.
double share_below(const Vec3& normal, double height);

using Shares = std::vector<std::pair<std::uint32_t, double>>;

void add_share(Shares& shares, std::uint32_t label, double share);

/// To about a thousandth of the voxel, and without a bias that would add up over a surface. `nodes` are all
/// of one voxel, with its root last.
Shares shares_of(const Layer& layer, std::span<const Content> nodes);

}  // namespace mcsim::geometry
