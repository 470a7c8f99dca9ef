#pragma once

#include "analysis/result.hpp"
#include "cluster/ranks.hpp"
#include "engine/engine.hpp"

namespace mcsim {

/// Runs photons on the devices of every rank. Rank 0 uses it as a Runner; the others `follow`.
class ClusterRunner : public Runner {
public:
    /// Of the host's `devices`, each rank keeps its share. Rank 0's `portable` holds for all.
    ClusterRunner(Ranks& ranks, const Devices& devices, bool portable);

    void load(const Scene& scene, std::size_t stage) override;
    bool has_room_for(const Scene& scene) const override { return engine_.has_room_for(scene); }
    Tallies run(const RangeSet& photons, const Watcher& watcher) override;
    std::vector<TrajectoryPoint> trace(std::uint64_t photons) override { return engine_.trace(photons); }
    RunRecord record() override;

    /// Does what rank 0 says, until it calls `dismiss`. Gives the status that rank 0 gave.
    int follow();
    static void dismiss(int status);

private:
    std::vector<std::string> run_leg(const Json& order, const Watcher& watcher);
    Tallies reduce();

    Ranks& ranks_;
    Engine engine_;
    Scene scene_;  ///< with all its stages
    std::size_t stage_ = 0;
    std::optional<Tallies> tallies_;  ///< this rank's, since the last reduction
    std::vector<double> rates_;       ///< of each rank
    RunRecord times_;
};

/// Indices of the devices that one of a host's ranks takes: every `ranks`-th, or one that it must share.
std::vector<std::size_t> share_of_devices(std::size_t devices, std::size_t rank, std::size_t ranks);

/// The ranks' shares of a leg. One with no rate yet, since it was still compiling, gets a full share to show
/// its rate on, unless the leg is the `last`, for which all must wait.
std::vector<double> leg_weights(std::vector<double> rates, bool last);

}  // namespace mcsim
