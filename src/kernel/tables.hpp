#pragma once
// Distributions in the form in which the kernel inverts them.

#include <span>
#include <vector>

#include "scene/phase_function.hpp"

namespace mcsim {

/// Appends the bound of each of these amounts, for `place_among` (cl/math/random.cl).
void append_bounds(std::span<const double> amounts, std::vector<float>& tables);

/// Appends a table for cl/physics/phase_table.cl.
void append_phase_table(const PhaseFunction& phase, std::vector<float>& tables);

}  // namespace mcsim
