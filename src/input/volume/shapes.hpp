#pragma once

#include <span>

#include "input/files.hpp"
#include "input/json/node.hpp"
#include "scene/scene.hpp"

namespace mcsim {

/// Paints lists of shapes over `volume`, in order, and gives it its true surfaces if the scene asks for them.
/// Until a Grid comes, a volume with no labels yet starts as label 1. `origin` is each coordinate of the
/// shape origin: 0, or 1 for OriginType 0. The scene has its media and its grid. Problems are reported, those
/// of the whole at `domain`; the labels stay empty if the volume has no size. True if MCX would paint the
/// same.
bool paint_shapes(const Node& domain, std::span<const Node> lists, float origin, const Scene& scene,
                  const Surroundings& surroundings, Volume& volume);

}  // namespace mcsim
