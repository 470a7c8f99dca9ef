#pragma once

#include "scene/scene.hpp"

namespace mcsim {

/// Chooses how a valid scene's matrix is made, unless the input has, and for products lets its optodes change
/// roles. Throws InputError if products were asked for and cannot be had.
void settle_map_method(Scene& scene);

}  // namespace mcsim
