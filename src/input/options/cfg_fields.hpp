#pragma once

#include <string>

namespace mcsim {

/// The fields of the `cfg` of pmcx and mcxlab, for the Python and MATLAB front ends, as one line of JSON.
/// It is a list of {"name", "place", "use", "required", "guarded", "usual"}. The place is a key such as
/// "Session.Photons", or empty; the use names a CfgUse; a near miss of a guarded name is an error; and the
/// usual value is the default, or null.
std::string cfg_fields();

}  // namespace mcsim
