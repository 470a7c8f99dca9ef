#include "jobs/selftest/pins.hpp"

#include <bit>

#include "analysis/volumes.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"
#include "input/dump.hpp"
#include "input/load.hpp"
#include "tally/state.hpp"

namespace mcsim {

extern const char* const pins_text;

namespace {

void drop_medium_sums(Tallies& tallies) {
    TileSums kept(tallies.layout.medium_counter(0, 0), counter_batches);
    for (const std::size_t tile : tallies.counters.lit_tiles()) {
        if (tile < kept.tile_count()) {
            std::copy_n(tallies.counters.tile(tile), kept.sums_per_tile(), kept.light({tile}).begin());
        }
    }
    tallies.counters = std::move(kept);
}

/// Only polarised light has its Stokes numbers among them.
std::vector<std::uint32_t> trajectory_words(const Scene& scene, const std::vector<TrajectoryPoint>& points) {
    std::vector<std::uint32_t> words;
    for (const TrajectoryPoint& point : points) {
        const auto all = std::bit_cast<std::array<std::uint32_t, 9>>(point);
        words.insert(words.end(), all.begin(), all.end() - (scene.polarised ? 0 : 3));
    }
    return words;
}

}  // namespace

// Each entry of pins.json is an overlay on its base. "media" repeats the last medium up to that count of
// rows, "replayed_every" makes it a replay of every so-manyth photon, "from_labels" first turns the base into
// a volume of labels, and "stage" picks one of a sweep.
std::vector<Pin> pins() {
    const Json document = Json::parse(pins_text);
    const std::string base = document["base"].dump();
    std::vector<Pin> all;
    for (const Json& entry : document["pins"]) {
        Scene scene =
            load_scene(
                {.input = entry.contains("from_labels") ? scene_to_json(load_scene({base}).scene) : base,
                 .overlays = {entry["overlay"].dump()}})
                .scene;
        scene.media.resize(entry.value("media", scene.media.size()), Medium(scene.media.back()));
        if (const std::uint64_t step = entry.value("replayed_every", 0U); step > 0) {
            Replay replay;
            for (std::uint64_t i = 0; i < scene.photons; ++i) {
                replay.numbers.push_back(i * step);
            }
            scene.replay = std::make_shared<Replay>(replay);
        }
        if (entry.contains("stage")) {
            scene = scene.at_stage(entry["stage"]);
        }
        all.push_back({entry["name"],
                       scene,
                       {entry["digest"], entry["tally_hash"]},
                       entry.contains("before_medium_sums"),
                       entry.contains("quick")});
    }
    return all;
}

PinnedBits run_pin(const Pin& pin, Engine& engine) {
    engine.load(pin.scene, 0);
    Tallies tallies = engine.run(RangeSet({0, pin.scene.photons}), nullptr);
    if (pin.before_medium_sums) {
        drop_medium_sums(tallies);
    }
    Digest digest;
    digest.add_word(state_digest(tallies));
    if (pin.scene.recording.trajectories) {
        digest.add(trajectory_words(pin.scene, engine.trace(pin.scene.photons)));
    }
    return {hexadecimal(digest.value()), hexadecimal(tally_hash(tallies))};
}

}  // namespace mcsim
