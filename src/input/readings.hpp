#pragma once
// Optode.Camera, Optode.IsotropicProbes and Session.DoseLevels.

#include "input/optode_units.hpp"

namespace mcsim {

/// The scene's domain must have been read.
void read_readings(const Node& root, const OptodeUnits& units, Scene& scene);

/// Adds them to the dumps of Session and Optode.
void dump_readings(const Scene& scene, Json& session, Json& optode);

}  // namespace mcsim
