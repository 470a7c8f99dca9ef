// Portable arithmetic gives these bits on every device, in every release of one transport version. The
// default devices run them, so on a machine with a GPU this tests the GPU's forms of the kernel.

#include "support/pins.hpp"

#include <set>

#include "analysis/volumes.hpp"
#include "base/digest.hpp"
#include "base/text.hpp"
#include "engine/kernel_scene.hpp"
#include "support/catch.hpp"
#include "tally/state.hpp"

using namespace mcsim;

namespace {

std::vector<Pin> pins() {
    return read_pins(MCSIM_SOURCE_DIR "/tests/reference/pins.json");
}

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

TEST_CASE("every pinned scene gives its bits") {
    REQUIRE(transport_version == 1);
    REQUIRE(guide_version == 1);
    Engine engine(open_devices({}), {.portable = true});
    for (const Pin& pin : pins()) {
        CAPTURE(pin.name);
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
        CHECK(hexadecimal(digest.value()) == pin.digest);
        CHECK(hexadecimal(tally_hash(tallies)) == pin.tally_hash);
    }
    const std::vector<std::string> warnings = engine.record().warnings;
    CAPTURE(warnings);
    CHECK(warnings.empty());
}

TEST_CASE("the pins use every source and every feature of the kernel") {
    std::set<SourceType> sources;
    std::map<std::string, std::set<std::string>> values;
    for (const Pin& pin : pins()) {
        sources.insert(pin.scene.light.type);
        std::istringstream options(
            KernelScene(pin.scene, std::make_shared<WalkGrid>(pin.scene)).features().options());
        for (std::string option; options >> option;) {
            values[option.substr(0, option.find('='))].insert(option);
        }
    }
    CHECK(sources.size() == source_type_names.size());
    for (const auto& [feature, seen] : values) {
        CAPTURE(feature);
        CHECK(seen.size() > 1);
    }
}
