#pragma once
// Importance by forward-weighted adjoint diffusion.
//
// Model: a forward solve estimates each sum of the goal. Each then emits in an adjoint solve, with a strength
// of one over its estimate, so that all come to the same relative error. Reference: J. C. Wagner, D. E.
// Peplow and S. W. Mosher, Nucl. Sci. Eng. 176, 37 (2014).

#include "guide/diffusion.hpp"
#include "guide/excitation.hpp"
#include "guide/spots.hpp"

namespace mcsim::guide {

/// What stays the same on every grid. Times are in grid units.
struct Problem {
    explicit Problem(const Scene& scene);

    Subject goal;
    Emission emission;
    Targets targets;
    double duration;      ///< from the first entry to the end of the time window
    double window_start;  ///< from the first entry
    double bin_time;      ///< over which the goal sums the light
    std::size_t steps = 1;
};

struct Importance {
    /// For one of the emission's maps. With an `excitation`, the media are those of the emitted light.
    Importance(const Problem& problem, const CellMedia& media, const Diffusion& diffusion, std::size_t map,
               const Excitation* excitation = nullptr);

    /// At the start of each step; 1 for a launched photon. Empty if the light cannot reach the goal.
    std::vector<Field> by_step;
    /// The time that photons on their way to the goal spend in each cell, on average.
    Field traffic;
    /// As `by_step`, for the exciting light; empty if there is none.
    std::vector<Field> exciting_by_step;
};

}  // namespace mcsim::guide
