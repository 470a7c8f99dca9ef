#pragma once
// The Optode section. The scene's domain and boundaries must have been read.

#include "input/files.hpp"
#include "input/optode_units.hpp"
#include "scene/surface.hpp"

namespace mcsim {

/// Optode.Source. It has no sources if a problem was reported.
Light read_light(const Node& source, const OptodeUnits& units, const Scene& scene,
                 const Surroundings& surroundings);

/// Source.Pattern and Source.SrcNum, for a light whose type and sources are known.
void read_pattern(const Node& source, const Surroundings& surroundings, Light& light);

/// Source.IQUV, for a light whose sources are known.
void read_stokes(const Node& node, const OptodeUnits& units, Light& light);

/// Optode.Detector and Optode.Rings.
void read_detectors(const Node& optode, const OptodeUnits& units, Scene& scene);

/// The surface nearest to `position`, if `snap` is on and there is one.
std::optional<SurfacePoint> snapped(const Node& snap, const Vec3& position, const Scene& scene);

}  // namespace mcsim
