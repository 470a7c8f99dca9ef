#pragma once
// The physical part of a summary (docs/output.md), as a value.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/detectors.hpp"
#include "analysis/dose_histograms.hpp"
#include "analysis/energy.hpp"
#include "analysis/readings.hpp"
#include "base/json.hpp"

namespace mcsim {

struct WavelengthSummary {
    std::uint64_t photons = 0;  ///< that reached the tissue
    std::uint64_t detected = 0;
    std::uint64_t records = 0;  ///< of those detected
    EnergyBalance energy;
    double entered_weight = 0;
    std::string tally_hash;
    std::vector<Absorbed> media;  ///< by label from 1; empty if it was not summed
    std::vector<Signal> signals;
    std::vector<Reading> images, probes;
    std::vector<DoseHistogram> doses;
    bool is_dark = false;  ///< no fluorophore emits at it
};

/// Of the sources of some channels, at one wavelength. Its shares are their means.
WavelengthSummary summary_of_all(std::vector<WavelengthSummary> sources);

struct Summary {
    /// One of the counts, over all wavelengths.
    std::uint64_t total(std::uint64_t WavelengthSummary::*count) const;
    std::string tally_hash() const;

    std::vector<WavelengthSummary> wavelengths;
    double fluence_floor = 0;         ///< 1/mm^2: what one unit of the sums stands for
    std::set<std::string> warnings;   ///< what the user should know about the numbers
    std::uint64_t matrix_values = 0;  ///< that the sensitivity matrix has
    double largest_cut = 0;           ///< the share of a row that it leaves out
};

Json summary_json(const Scene& scene, const Summary& summary);

}  // namespace mcsim
