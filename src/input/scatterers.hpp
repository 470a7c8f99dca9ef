#pragma once
// A medium's Phase, and the spheres of Domain.MieScatter.

#include "input/spectra/properties.hpp"

namespace mcsim {

/// Gives one label's media, at each wavelength, their phase function and its g.
void read_phase(const Node& phase, const PropertyReader& reader, std::span<Medium> media);

/// The rows of Domain.MieScatter; none if the light is not polarised.
std::vector<Node> sphere_rows(const Node& mie_scatter);

/// Rewrites one label's media by its row, as MCX does.
void read_spheres(const Node& row, const PropertyReader& reader, std::span<Medium> media);

Json phase_json(const Scene& scene, std::size_t label);
/// `mua` is the label's own.
Json spheres_json(const Scene& scene, std::size_t label, const Json& mua);

}  // namespace mcsim
