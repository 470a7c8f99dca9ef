// The types that the host and the kernels both read. The host supplies `uint` and `ulong`.
//
// All are in grid units: lengths are in voxel edges, and a time is the distance that light covers in vacuum.

// clang-format off
#include "cl/math/types.h"
#include "cl/physics/track.h"
#include "cl/geometry/cut.h"
#include "cl/geometry/entry.h"
#include "cl/source/types.h"
#include "cl/source/params.h"
#include "cl/tally/layout.h"
#include "cl/score/records.h"
#include "cl/forms/sizes.h"
#include "cl/guide/family.h"
#include "cl/transport/photon.h"
#include "cl/transport/launch_params.h"
#include "cl/scene.h"
#include "cl/features.h"
#include "cl/arguments.h"
// clang-format on
