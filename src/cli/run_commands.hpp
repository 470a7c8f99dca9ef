#pragma once
// The commands that take one run further. Each gives the exit status.

#include "cli/machine.hpp"

namespace mcsim {

/// Also --dumpjson and -M, which end before the run.
int run_or_check(const Arguments& arguments, Machine& machine);
int resume(const Arguments& arguments, Machine& machine);
int merge(const Arguments& arguments);

}  // namespace mcsim
