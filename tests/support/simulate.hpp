#pragma once

#include <span>
#include <string>

#include "analysis/analyse.hpp"
#include "engine/engine.hpp"
#include "input/load.hpp"

/// A built-in case or inline JSON, with an overlay.
inline mcsim::Scene scene_of(const std::string& input, const std::string& overlay = "{}") {
    mcsim::InputRequest request{.overlays = {overlay}};
    (input.starts_with('{') ? request.input : request.bench) = input;
    return mcsim::load_scene(request).scene;
}

inline mcsim::Result result_of(const mcsim::Scene& scene, const mcsim::Tallies& tallies) {
    return mcsim::analyse(scene, std::span(&tallies, 1), {}, mcsim::Detail::quantity);
}

inline mcsim::Result simulate(mcsim::Engine& engine, const mcsim::Scene& scene, std::uint64_t photons) {
    engine.load(scene, 0);
    return result_of(scene, engine.run(mcsim::RangeSet({0, photons}), nullptr));
}
