#pragma once

#include "output/picture/panel.hpp"

namespace mcsim {

/// Nothing for a point that the tally leaves out.
using ValueOf = std::function<std::optional<double>(const SlicePoint&)>;

/// The lines on the canvas along which a panel's values pass any of the levels. The logarithm is interpolated
/// between the centres of voxels.
std::vector<Polyline> contours(const Panel& panel, const ValueOf& value_of,
                               const std::vector<double>& levels);

}  // namespace mcsim
