#pragma once

#include <string>

#include "input/load.hpp"

namespace mcsim {

/// Runnable JSON that loads as exactly this scene, with the volume as a JData array.
std::string scene_to_json(const Scene& scene);
/// The same, for a caller who has the scene's `volume_json` already.
std::string scene_to_json(const Scene& scene, const Json& volume);

/// For --dumpjson: the same, but a volume made of shapes stays a list of shapes.
std::string dump_input(const LoadedScene& loaded);

}  // namespace mcsim
