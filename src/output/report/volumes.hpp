#pragma once
// Volumes, packed small enough for a page that goes by mail. report/volumes.js unpacks them.

#include "analysis/result.hpp"
#include "scene/scene.hpp"

namespace mcsim {

/// The labels, and the fluence and Jacobians for each wavelength, source and gate. What would be too large is
/// averaged over blocks or left out, and "notes" says so.
Json pack_volumes(const Scene& scene, const Result& result);

}  // namespace mcsim
