#pragma once
// A medium's own phase function, in place of Henyey and Greenstein's.

#include <variant>
#include <vector>

#include "scene/mie.hpp"

namespace mcsim {

/// Equal spheres, at one wavelength.
struct Spheres {
    double radius_um = 0, n = 1;
    double size = 0, relative_n = 1;  ///< as MieSeries takes them
};

/// Henyey and Greenstein's function with `first_g` for a `share` of the events, and with `second_g` for the
/// rest.
struct TwoTerms {
    double first_g = 0, second_g = 0, share = 1;
};

/// Straight lines through the light in a unit of solid angle, from 0 to 180 degrees.
struct AngleTable {
    std::vector<double> degrees, values;
};

using PhaseFunction = std::variant<Spheres, TwoTerms, AngleTable>;

/// A phase function in bins that are narrow beside any of its features.
struct PhaseBins {
    explicit PhaseBins(const PhaseFunction& phase);

    std::vector<double> versines;         ///< 1 - cos(angle) where each starts, and 2
    std::vector<ScatteringMatrix> parts;  ///< the integral over each. Their S11 add up to 1
};

double mean_cosine(const PhaseFunction& phase);

}  // namespace mcsim
