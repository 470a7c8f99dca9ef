#pragma once
// The types of cl/shared.h, for the host.

#include <array>
#include <cstdint>

#include "scene/cuts.hpp"

namespace mcsim::kernel {

using uint = std::uint32_t;
using ulong = std::uint64_t;

#include "cl/shared.h"

inline std::array<float, 3> to_array(const Vector& v) {
    return {v.x, v.y, v.z};
}

}  // namespace mcsim::kernel
