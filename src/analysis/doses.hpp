#pragma once
// Fluence and absorbed energy in the units of a dose.

#include "analysis/array_builder.hpp"
#include "analysis/dose_histograms.hpp"
#include "analysis/tally_view.hpp"

namespace mcsim {

inline constexpr double mm2_per_cm2 = 100;

inline std::string fluence_dose_units(const Light& light) {
    return light.has_dose_rate() ? "mW/cm^2" : "mJ/cm^2";
}

/// /dose/..., for light that has a power or a pulse energy.
std::vector<DoseHistogram> add_doses(const TallyView& view, ArrayBuilder& arrays);

}  // namespace mcsim
