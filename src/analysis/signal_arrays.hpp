#pragma once
// The arrays of /detectors and /channels.

#include "analysis/array_builder.hpp"
#include "analysis/detectors.hpp"

namespace mcsim {

/// Gives the signals too, by emitter and then receiver.
std::vector<Signal> add_signals(const TallyView& view, ArrayBuilder& arrays);

/// Which optodes each channel has, and how far apart they are. `signals` are in the order of the channels.
void add_channel_table(const Scene& scene, const std::vector<Signal>& signals, ArrayBuilder& arrays);

}  // namespace mcsim
