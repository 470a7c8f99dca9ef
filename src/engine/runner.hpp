#pragma once

#include <functional>
#include <vector>

#include "device/run_record.hpp"
#include "tally/tallies.hpp"

namespace mcsim {

/// Called about 20 times a second with the photons run so far. Returning false stops the run early.
using Watcher = std::function<bool(std::uint64_t)>;

/// Turns photon numbers into tallies: the devices of this process, or those of many.
class Runner {
public:
    virtual ~Runner() = default;

    virtual void load(const Scene& scene, std::size_t stage) = 0;

    /// Gives what loads a stage, for which the host may start to prepare. The scene must outlive it.
    virtual std::function<void()> loader_of(const Scene& scene, std::size_t stage) {
        return [this, &scene, stage] { load(scene, stage); };
    }

    /// Whether some device could hold the least that the scene needs at a time.
    virtual bool has_room_for(const Scene& scene) const = 0;

    /// Runs these photons of the loaded scene. If the watcher stops it, Tallies::done says which were run.
    /// Throws if every device has failed.
    virtual Tallies run(const RangeSet& photons, const Watcher& watcher) = 0;

    /// The trajectories of the first `photons` photons of the loaded scene.
    virtual std::vector<TrajectoryPoint> trace(std::uint64_t photons) = 0;

    /// Covers every run so far.
    virtual RunRecord record() = 0;
};

}  // namespace mcsim
