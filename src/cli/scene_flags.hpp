#pragma once
// MCX's flags that describe a scene or its outputs.

#include <CLI/App.hpp>
#include <string>
#include <vector>

#include "input/load.hpp"

namespace mcsim {

/// Adds the flags to `app`. Parsing fills `request`, which must outlive it, and throws InputError for a bad
/// value. Pass the arguments through `normalise_arguments` first.
void add_scene_flags(CLI::App& app, InputRequest& request);

/// Gives each of these switches an explicit value, by MCX's rule that a switch takes the next argument only
/// if it begins with a digit. The arguments, without the program's name, stay in their order.
std::vector<std::string> normalise_arguments(const std::vector<std::string>& arguments);

}  // namespace mcsim
