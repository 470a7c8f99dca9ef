#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <utility>

#include "engine/device_scene.hpp"
#include "engine/record_keeper.hpp"
#include "engine/scheduler.hpp"
#include "engine/step_schedule.hpp"
#include "tally/tallies.hpp"

namespace mcsim {

/// Runs ranges of photons on one device, with the next launch always queued behind the running one.
class Worker {
public:
    /// Where its work comes from.
    struct Feed {
        std::function<std::optional<Range>()> take;
        /// So many of the photons taken were started, in so many seconds.
        std::function<void(std::uint64_t, double)> report;
        /// Whether all that was taken is no longer wanted.
        std::function<bool()> is_dropped;
    };

    Worker(Device& device, const std::shared_ptr<const KernelScene>& scene, bool portable);

    /// Runs what the feed gives, and returns when it gives no more and every photon has ended. If it is
    /// dropped, it returns within two launches, and must `discard`.
    void run(const Feed& feed);
    /// The sums of all that was run since the last call, without their photon numbers.
    Tallies collect(const std::function<bool()>& is_dropped);
    /// Forgets all that was run since the last `collect`.
    void discard();

    std::vector<TrajectoryPoint> trace(std::uint64_t photons);

    Scheduler::Profile profile() const;
    const std::string& warning() const { return device_.warning; }
    std::uint32_t sections() const { return device_.plan.sections; }
    std::vector<Activity> take_activities() { return std::exchange(device_.activities, {}); }

private:
    /// A range as tickets, and how many of its photons the feed has not heard of.
    struct Work {
        kernel::LaunchParams params{};
        std::uint64_t unreported = 0;

        /// Keeps the first `tickets`, and gives the rest.
        Work split_after(std::uint32_t tickets);
    };
    struct PendingLaunch {
        Launch launch;
        std::uint64_t unreported = 0;
    };

    bool shares_copies(const kernel::LaunchParams& launch) const {
        return launch.finish != 0 && device_.scene->scene.is_guided();
    }
    /// Photons per second, over all launches so far.
    double kernel_rate() const;
    Work tickets_for(Range range) const;
    /// About how many more a GPU must start, by the share detected so far. Below 1 if none or unknown.
    double photons_to_fill_records() const;
    std::optional<Work> next_work(const Feed& feed);
    void await_launch(const Feed& feed);
    void empty_lists();
    void drain();

    DeviceScene device_;
    StepSchedule schedule_;
    Tallies tallies_;
    RecordKeeper records_{tallies_};
    std::uint64_t started_ = 0;   ///< photons, in all launches of the first pass
    std::uint64_t detailed_ = 0;  ///< hits of those, whose second pass has run
    double kernel_seconds_ = 0;   ///< of those launches
    std::vector<Range> ranges_;   ///< since the last collect
    std::uint32_t section_ = 0;   ///< of the tallies, that the device now holds
    std::deque<Work> backlog_;
    std::deque<PendingLaunch> pending_;
    kernel::Status status_{};  ///< after the last launch that ended
    double rate_ = 0;          ///< photons per second, their later passes included
    double unreported_seconds_ = 0;
};

}  // namespace mcsim
