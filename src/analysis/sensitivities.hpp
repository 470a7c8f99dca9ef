#pragma once
// Volumes of sums over detected photons: the Jacobians, and MCX's other replay outputs.

#include "analysis/array_builder.hpp"
#include "analysis/tally_view.hpp"

namespace mcsim {

inline constexpr double least_mus = 2e-10;  ///< MCX writes mus = 0 as 1e-10

/// Whether what a voxel has of a label, or either of its mixed labels, does not scatter.
bool is_clear(const Scene& scene, std::size_t voxel, std::uint32_t label);

/// The weight that a receiver got within the window, by which its sensitivities are divided.
double weight_in_window(const TallyView& view, std::size_t emitter, std::size_t receiver);

/// What turns the kernel's sums of one moment into mm and s, with MCX's sign.
double moment_scale(const TallyView& view, std::size_t moment);

/// /jacobian/... or /replay/...
void add_sensitivities(const TallyView& view, ArrayBuilder& arrays);

}  // namespace mcsim
