#pragma once

#include <string>

#include "input/load.hpp"

namespace mcsim {

/// Runnable JSON that loads as exactly this scene, with the volume as a JData array.
std::string scene_to_json(const Scene& scene);

/// For --dumpjson: the same, but a volume made of shapes stays a list of shapes.
std::string dump_input(const LoadedScene& loaded);

}  // namespace mcsim
