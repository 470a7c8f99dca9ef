#pragma once

#include "input/files.hpp"
#include "input/json/node.hpp"
#include "scene/scene.hpp"

namespace mcsim {

/// Domain.Media, Wavelengths and MieScatter, into the scene's media and spectrum. The light's wavelength must
/// have been read.
void read_media(const Node& domain, Scene& scene, const Surroundings& surroundings = {});

/// Adds Media and MieScatter to the dump of Domain.
void dump_media(const Scene& scene, Json& domain);

}  // namespace mcsim
