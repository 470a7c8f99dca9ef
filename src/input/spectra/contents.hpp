#pragma once
// Absorption from what a tissue holds, by published spectra (published.json).

#include <vector>

#include "input/json/node.hpp"

namespace mcsim {

/// Whether `node` is an object such as {"Blood": 0.002, "SO2": 0.7}.
bool names_contents(const Node& node);

/// In 1/mm, at each of the wavelengths in nm.
std::vector<double> absorption_of_contents(const Node& node, const std::vector<double>& wavelengths);

}  // namespace mcsim
