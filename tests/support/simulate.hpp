#pragma once

#include <span>
#include <string>

#include "analysis/analyse.hpp"
#include "analysis/result.hpp"
#include "engine/engine.hpp"
#include "input/load.hpp"

/// A built-in case or inline JSON, with an overlay.
inline mcsim::Scene scene_of(const std::string& input, const std::string& overlay = "{}") {
    mcsim::InputRequest request{.overlays = {overlay}};
    (input.starts_with('{') ? request.input : request.bench) = input;
    return mcsim::load_scene(request).scene;
}

inline mcsim::Result result_of(const mcsim::Scene& scene, const mcsim::Tallies& tallies) {
    mcsim::Result result;
    mcsim::ArrayGatherer sink(result.arrays);
    mcsim::Analysis analysis(scene, tallies.records.photons.size(), mcsim::Detail::quantity, sink);
    analysis.add_stage(tallies);
    const mcsim::Summary summary = analysis.finish({});
    result.summary = summary_json(scene, summary);
    result.attributes["fluence_floor"] = summary.fluence_floor;
    return result;
}

inline mcsim::Result simulate(mcsim::Engine& engine, const mcsim::Scene& scene, std::uint64_t photons) {
    engine.load(scene, 0);
    return result_of(scene, engine.run(mcsim::RangeSet({0, photons}), nullptr));
}
