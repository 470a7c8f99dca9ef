#pragma once

#include <memory>
#include <vector>

#include "device/discovery.hpp"
#include "engine/runner.hpp"

namespace mcsim {

struct EngineOptions {
    std::vector<double> shares;  ///< -W: one for each device; empty divides by measured throughput
    bool portable = false;       ///< --math portable
    /// Asked while a run that its watcher has stopped winds down. True gives up the photons not yet merged.
    std::function<bool()> abandoned;
};

class WalkGrid;
struct WorkerPool;
struct KernelScene;

/// Runs scenes on a set of devices. A device that fails is left out, and its photons run elsewhere. If no
/// device can compile the kernel, the CPU joins them.
class Engine : public Runner {
public:
    Engine(Devices devices, EngineOptions options);

    /// Starts to set the scene up on every device, side by side, and returns at once.
    void load(const Scene& scene, std::size_t stage) override;
    std::function<void()> loader_of(const Scene& scene, std::size_t stage) override;
    bool has_room_for(const Scene& scene) const override;
    Tallies run(const RangeSet& photons, const Watcher& watcher) override;
    std::vector<TrajectoryPoint> trace(std::uint64_t photons) override;
    RunRecord record() override { return record_; }

    /// Photons per second of all devices together, as last measured.
    double rate() const { return rate_; }

private:
    void add_record(const Device& device);
    void start_pool(std::shared_ptr<const KernelScene> scene);
    /// False if there is no CPU to add.
    bool add_cpu();

    Devices devices_;
    EngineOptions options_;
    std::shared_ptr<const WalkGrid> grid_;
    std::shared_ptr<WorkerPool> pool_;
    RunRecord record_;
    double rate_ = 0;
};

/// The least bytes that a scene's tallies and volume take on a device that holds them at once.
std::size_t device_bytes(const Scene& scene);

}  // namespace mcsim
