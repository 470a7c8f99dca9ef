#pragma once

#include "input/json/document.hpp"

namespace mcsim {

/// Replaces Optode.Probe with the keys that say the same. Throws InputError if it cannot be read.
void inline_probe(Document& document, Problems& problems);

}  // namespace mcsim
