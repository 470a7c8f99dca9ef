#include "engine/scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace mcsim {
namespace {

constexpr double shortest_launch = 0.002;  // s; ranges shrink to this towards the end
constexpr double largest_range = 1 << 30;  // tickets are 32-bit
constexpr double minor_share = 0.02;       // a device with less of the total rate must never be waited for

}  // namespace

Scheduler::Scheduler(const RangeSet& photons, std::size_t devices, const std::vector<double>& shares)
    : devices_(devices), fixed_shares_(!shares.empty()) {
    if (!fixed_shares_) {
        pool_ = photons;
        return;
    }
    const std::vector<RangeSet> parts = photons.split(shares);
    for (std::size_t i = 0; i < devices; ++i) {
        devices_[i].reserved = parts[i];
    }
}

void Scheduler::join(std::size_t device, const Profile& profile) {
    devices_[device].profile = profile;
    devices_[device].largest_range =
        std::max(profile.first_range, static_cast<std::uint64_t>(profile.rate * launch_seconds));
}

double Scheduler::queued_seconds(const State& device, double now) {
    const double seconds = static_cast<double>(device.unreported) / device.profile.rate;
    return std::max(seconds - (now - device.busy_since), 0.0);
}

/// Half of what the device must still take for all to end together.
double Scheduler::fair_size(std::size_t device, double now) {
    State& self = devices_[device];
    double work = static_cast<double>(pool_.size());
    double total_rate = 0;
    std::size_t rivals = 0;
    for (const State& other : devices_) {
        if (!other.dropped && !other.retired) {
            rivals += &other == &self ? 0 : 1;
            total_rate += other.profile.rate;
            work += other.profile.rate > 0 ? other.profile.rate * queued_seconds(other, now) : 0;
        }
    }
    const double rate = self.profile.rate;
    if (rivals == 0) {
        return work;
    }
    if (rate == 0) {
        return static_cast<double>(pool_.size()) / static_cast<double>(4 * (rivals + 1));
    }
    const double time_left = work / total_rate - queued_seconds(self, now);
    if (rate < minor_share * total_rate / static_cast<double>(rivals) &&
        time_left < 2 * launch_seconds + self.profile.merge_seconds) {
        self.retired = true;
        return -1;
    }
    return rate * std::max(time_left / 2, std::min(time_left, shortest_launch));
}

std::optional<Range> Scheduler::take(std::size_t device, double now) {
    State& self = devices_[device];
    RangeSet& from = self.reserved.empty() ? pool_ : self.reserved;
    const bool calibrating = self.profile.rate == 0 && self.unreported > 0;
    if (stopped_ || self.dropped || self.retired || calibrating || from.empty()) {
        return std::nullopt;
    }
    const double rate = self.profile.rate;
    const double most = rate > 0
                            ? std::min(rate * self.profile.range_seconds,
                                       self.profile.most_growth * static_cast<double>(self.largest_range))
                            : static_cast<double>(self.profile.first_range);
    const double size = std::min({most, largest_range, &from == &pool_ ? fair_size(device, now) : most});
    if (self.retired || (size < 1 && self.unreported > 0)) {
        return std::nullopt;
    }
    const Range range = from.take(static_cast<std::uint64_t>(std::max(std::ceil(size), 1.0)));
    started_ = started_.value_or(now);
    self.busy_since = self.unreported == 0 ? now : self.busy_since;
    self.unreported += range.size();
    self.taken.add(range);
    self.idle_since.reset();
    return range;
}

void Scheduler::report(std::size_t device, std::uint64_t photons, double seconds, double now) {
    State& self = devices_[device];
    if (self.dropped || photons == 0) {
        return;
    }
    self.unreported -= photons;
    self.busy_since = now;
    self.largest_range = std::max(self.largest_range, photons);
    // A launch counts by its length, so a full one nearly replaces what was known and a short one refines it.
    const double measured = static_cast<double>(photons) / std::max(seconds, 1e-6);
    const double trust = photons == self.largest_range ? 0.9 : std::min(seconds / launch_seconds, 0.9);
    double& rate = self.profile.rate;
    rate = rate == 0 ? measured : 1 / (trust / measured + (1 - trust) / rate);
}

RangeSet Scheduler::merge(std::size_t device) {
    merged_ += devices_[device].taken.size();
    return std::exchange(devices_[device].taken, {});
}

std::uint64_t Scheduler::drop(std::size_t device) {
    State& self = devices_[device];
    const std::uint64_t lost = self.taken.size();
    pool_.add(self.taken);
    pool_.add(self.reserved);
    self = {.profile = self.profile, .dropped = true};
    for (State& other : devices_) {
        other.retired = false;
    }
    return lost;
}

bool Scheduler::take_over(std::size_t device, double now) {
    State& self = devices_[device];
    const double rate = self.profile.rate;
    if (fixed_shares_ || stopped_ || self.dropped || self.retired || rate == 0 || !pool_.empty()) {
        return false;
    }
    // Before its own merge it redoes only what is next to nothing. After that it waits as long as redoing
    // would take, which never costs more than twice the best choice.
    const bool merged = self.taken.empty();
    self.idle_since = merged ? self.idle_since.value_or(now) : self.idle_since;
    const double affordable = merged ? now - self.idle_since.value_or(now) - self.profile.merge_seconds - 0.02
                                     : 0.01 * (now - started_.value_or(now));
    bool dropped = false;
    for (std::size_t i = 0; i < devices_.size(); ++i) {
        const State& other = devices_[i];
        const bool slow = merged || other.profile.rate < minor_share * rate;
        if (i != device && slow && holds_photons(i) &&
            static_cast<double>(other.taken.size()) / rate < affordable) {
            drop(i);
            dropped = true;
        }
    }
    return dropped;
}

bool Scheduler::finished() const {
    const auto holds = [&](const State& device) {
        return !device.taken.empty() || (!stopped_ && !device.reserved.empty());
    };
    return std::ranges::all_of(devices_, &State::dropped) ||
           (std::ranges::none_of(devices_, holds) && (stopped_ || pool_.empty()));
}

std::uint64_t Scheduler::progress() const {
    std::uint64_t photons = merged_;
    for (const State& device : devices_) {
        photons += device.taken.size() - device.unreported;
    }
    return photons;
}

}  // namespace mcsim
