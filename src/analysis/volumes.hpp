#pragma once
// The volume tally as fluence, and as light that escaped.

#include <cstdint>

#include "analysis/array_builder.hpp"
#include "analysis/tally_view.hpp"

namespace mcsim {

/// A fluence as [emitter][gate][bin]. Unless the light is modulated it has no imaginary part.
struct VolumeParts {
    std::span<const float> real, imaginary;
};

/// /fluence and its error, its complex parts, and the scene's quantity beside them if `with_quantity`.
VolumeParts add_volumes(const TallyView& view, bool with_quantity, ArrayBuilder& arrays);

/// /tissue_fraction where it is not 0 or 1 by the labels, and with bins /bin_volume.
void add_tissue_fractions(const Scene& scene, ArrayBuilder& arrays);

/// /escape/x- and the other faces.
void add_escaping_light(const TallyView& view, ArrayBuilder& arrays);

/// /reflectance.
void add_rings(const TallyView& view, ArrayBuilder& arrays);

/// A fingerprint of the integer fluence tally, or of the energy counters where there is none. It does not
/// depend on the batches.
std::uint64_t tally_hash(const Tallies& tallies);

}  // namespace mcsim
