#pragma once

#include "cli/arguments.hpp"
#include "cli/common_steps.hpp"
#include "cli/machine.hpp"

namespace mcsim {

/// Does what the arguments ask, and gives the exit status. Throws for bad input and failures.
int run_command(const Arguments& arguments, Machine& machine);

}  // namespace mcsim
