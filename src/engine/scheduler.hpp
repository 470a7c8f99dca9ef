#pragma once

#include <optional>
#include <vector>

#include "tally/range_set.hpp"

namespace mcsim {

/// How long a launch should take: far below any display's watchdog, and far above a launch's overhead.
inline constexpr double launch_seconds = 0.1;

/// Divides a set of photons among devices by their measured throughput. A device owns the photons that it
/// took until it merges them; if it is dropped first, they go back to the pool. It knows no clock and no
/// device: the caller tells it the time, and locks it.
class Scheduler {
public:
    struct Profile {
        std::uint64_t first_range = 1;          ///< photons to measure it with
        double rate = 0;                        ///< photons per second, if known from earlier work
        double range_seconds = launch_seconds;  ///< the most that a range should take
        double merge_seconds = 0;               ///< to bring its tallies to the host
        double most_growth = 256;  ///< of one range over the largest before, since early rates are rough
    };

    /// With `shares`, one for each device, the division is fixed.
    Scheduler(const RangeSet& photons, std::size_t devices, const std::vector<double>& shares);

    /// The device is ready to take work.
    void join(std::size_t device, const Profile& profile);
    /// The next range for a device; none if others will finish the rest sooner.
    std::optional<Range> take(std::size_t device, double now);
    /// The device has run `photons` more of those it took, in `seconds` of its own time.
    void report(std::size_t device, std::uint64_t photons, double seconds, double now);
    /// Its photons are done for good. Gives them.
    RangeSet merge(std::size_t device);
    /// It failed or is not worth waiting for. Gives the number of photons that must run again.
    std::uint64_t drop(std::size_t device);
    /// For an idle device: drops those whose photons it can redo sooner than they will deliver them.
    /// True if it dropped any.
    bool take_over(std::size_t device, double now);
    /// Hands out nothing more.
    void stop() { stopped_ = true; }

    bool is_dropped(std::size_t device) const { return devices_[device].dropped; }
    bool holds_photons(std::size_t device) const { return !devices_[device].taken.empty(); }
    double rate(std::size_t device) const { return devices_[device].profile.rate; }
    /// Nothing is left to hand out or to merge, or no device is left to do it.
    bool finished() const;
    /// Photons run so far, merged or not.
    std::uint64_t progress() const;

private:
    struct State {
        Profile profile;
        RangeSet reserved;  ///< its fixed share, not yet taken
        RangeSet taken;
        std::uint64_t unreported = 0;
        std::uint64_t largest_range = 0;
        double busy_since = 0;  ///< when it started on what is unreported
        std::optional<double> idle_since;
        bool dropped = false;
        bool retired = false;
    };

    static double queued_seconds(const State& device, double now);
    double fair_size(std::size_t device, double now);

    RangeSet pool_;
    std::vector<State> devices_;
    std::uint64_t merged_ = 0;
    std::optional<double> started_;
    bool fixed_shares_;
    bool stopped_ = false;
};

}  // namespace mcsim
