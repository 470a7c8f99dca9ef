#pragma once
// The keys that describe a whole instrument (docs/instruments.md), and their dump.

#include "input/files.hpp"
#include "input/optode_units.hpp"

namespace mcsim {

/// Optode.Channels and Session.Sensitivity. The optodes must have been read.
void read_channels(const Node& root, const OptodeUnits& units, const Surroundings& surroundings,
                   Scene& scene);

/// Optode.Response and Optode.Correlation.
void read_timing(const Node& optode, Scene& scene);

/// Adds those keys, and the defaults that they change, to the sections of a dump.
void dump_instrument(const Scene& scene, Json& session, Json& optode);

}  // namespace mcsim
