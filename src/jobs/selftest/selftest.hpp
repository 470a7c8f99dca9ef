#pragma once
// `mcsim selftest`: whether these devices can be trusted, and whether they work well together.

#include <functional>
#include <string>

#include "device/discovery.hpp"

namespace mcsim {

/// Runs cases with known answers and some of the pins, or all, on each device, and then one job on all
/// devices together. `tell` gets a line for each finding and for the verdict. True if all passed.
bool run_selftest(const Devices& devices, bool all_pins, const std::function<void(const std::string&)>& tell);

}  // namespace mcsim
