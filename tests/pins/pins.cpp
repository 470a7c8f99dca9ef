// Portable arithmetic gives these bits on every device, in every release of one transport version. The
// default devices run them, so on a machine with a GPU this tests the GPU's forms of the kernel.

#include "jobs/selftest/pins.hpp"

#include <set>

#include "analysis/result.hpp"
#include "engine/kernel_scene.hpp"
#include "support/catch.hpp"

using namespace mcsim;

TEST_CASE("every pinned scene gives its bits") {
    REQUIRE(transport_version == 1);
    REQUIRE(guide_version == 1);
    Engine engine(open_devices({}), {.portable = true});
    for (const Pin& pin : pins()) {
        CAPTURE(pin.name);
        const PinnedBits bits = run_pin(pin, engine);
        CHECK(bits.digest == pin.bits.digest);
        CHECK(bits.tally_hash == pin.bits.tally_hash);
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
