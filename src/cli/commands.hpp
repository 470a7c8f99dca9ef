#pragma once

#include "cli/arguments.hpp"
#include "cli/machine.hpp"

namespace mcsim {

enum ExitStatus { exit_done = 0, exit_failed = 1, exit_bad_input = 2, exit_interrupted = 130 };

/// Does what the arguments ask, and gives the exit status. Throws for bad input and failures.
int run_command(const Arguments& arguments, Machine& machine);

}  // namespace mcsim
