#pragma once
// Small scenes that between them use every source and every feature of the kernel, and the bits that they
// give.

#include <fstream>

#include "input/dump.hpp"
#include "support/simulate.hpp"

struct Pin {
    std::string name;
    mcsim::Scene scene;
    std::string digest;       ///< of every sum, record and point of a trajectory
    std::string tally_hash;   ///< as the summary has it
    bool before_medium_sums;  ///< its digest is of a release without those counters
};

/// Each entry of the file is an overlay on its base. "media" repeats the last medium up to that count of
/// rows, "replayed_every" makes it a replay of every so-manyth photon, "from_labels" first turns the base
/// into a volume of labels, and "stage" picks one of a sweep.
inline std::vector<Pin> read_pins(const std::string& file) {
    const auto document = mcsim::Json::parse(std::ifstream(file));
    std::vector<Pin> pins;
    for (const mcsim::Json& entry : document["pins"]) {
        const std::string base = document["base"].dump();
        mcsim::Scene scene = scene_of(entry.contains("from_labels") ? scene_to_json(scene_of(base)) : base,
                                      entry["overlay"].dump());
        scene.media.resize(entry.value("media", scene.media.size()), mcsim::Medium(scene.media.back()));
        if (const std::uint64_t step = entry.value("replayed_every", 0U); step > 0) {
            mcsim::Replay replay;
            for (std::uint64_t i = 0; i < scene.photons; ++i) {
                replay.numbers.push_back(i * step);
            }
            scene.replay = std::make_shared<mcsim::Replay>(replay);
        }
        if (entry.contains("stage")) {
            scene = scene.at_stage(entry["stage"]);
        }
        pins.push_back({entry["name"], scene, entry["digest"], entry["tally_hash"],
                        entry.contains("before_medium_sums")});
    }
    return pins;
}
