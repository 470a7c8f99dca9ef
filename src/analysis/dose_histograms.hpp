#pragma once
// Dose-volume histograms: how much of each medium gets how much light.

#include "analysis/array_builder.hpp"
#include "analysis/tally_view.hpp"

namespace mcsim {

/// Of one medium. Doses are in the unit of /dose/fluence.
struct DoseHistogram {
    std::uint32_t emitter_number = 0, label = 0;
    double volume_mm3 = 0;
    double mean = 0;
    std::array<float, 101> covering{};  ///< the dose that at least so many per cent of the volume get
    /// The relative error of a voxel near D90. Noise spreads a histogram out, so it lowers D90.
    std::optional<double> d90_noise;
};

/// Adds /dose/covering and its kin, from the fluence doses [emitter][bin]. Gives the media that have a
/// volume.
std::vector<DoseHistogram> add_dose_histograms(const TallyView& view, std::span<const float> doses,
                                               ArrayBuilder& arrays);

}  // namespace mcsim
