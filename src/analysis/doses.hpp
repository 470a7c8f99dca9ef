#pragma once
// Fluence and absorbed energy in the units of a dose.

#include "analysis/array_builder.hpp"
#include "analysis/reading.hpp"

namespace mcsim {

/// /dose/..., for light that has a power or a pulse energy.
void add_doses(const Reading& reading, ArrayBuilder& arrays);

}  // namespace mcsim
