#pragma once
// Small scenes that between them use every source and every feature of the kernel, and the bits that portable
// arithmetic gives for them on every device, in every release of one transport version.

#include "engine/engine.hpp"
#include "scene/scene.hpp"

namespace mcsim {

struct PinnedBits {
    std::string digest;      ///< of every sum, record and point of a trajectory
    std::string tally_hash;  ///< as the summary has it

    bool operator==(const PinnedBits&) const = default;
};

struct Pin {
    std::string name;
    Scene scene;
    PinnedBits bits;
    bool before_medium_sums = false;  ///< its digest is of a release without those counters
    bool is_quick = false;            ///< one of the few that a plain `mcsim selftest` runs
};

std::vector<Pin> pins();

/// What these devices give. The engine must use portable arithmetic.
PinnedBits run_pin(const Pin& pin, Engine& engine);

}  // namespace mcsim
