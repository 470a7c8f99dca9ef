#pragma once

#include <filesystem>

#include "geometry/mesh.hpp"

namespace mcsim {

/// The triangles of a binary or text STL file, in single precision. Throws InputError.
std::vector<geometry::Triangle> read_stl(const std::filesystem::path& file);

}  // namespace mcsim
