#include "engine/worker.hpp"

#include <algorithm>
#include <cmath>

#include "base/clock.hpp"
#include "base/divide_up.hpp"
#include "engine/later_passes.hpp"

namespace mcsim {
namespace {

StepBurdens burdens_of(const DeviceScene& device) {
    const Scene& scene = device.scene->scene;
    return {.polarised = scene.polarised,
            .searches = !device.plan.form.fixed_ray || scene.volume->cuts != nullptr,
            .awaits_carries = !device.plan.long_words};
}

}  // namespace

Worker::Worker(Device& device, const std::shared_ptr<const KernelScene>& scene, bool portable)
    : device_(device, scene, portable),
      schedule_(device_.lockstep, device_.scene->scattering_share, burdens_of(device_)),
      tallies_(device_.scene->scene) {}

double Worker::kernel_rate() const {
    return static_cast<double>(started_) / std::max(kernel_seconds_, 1e-6);
}

Scheduler::Profile Worker::profile() const {
    // Rough speeds at which a device scans its tallies and the host takes them.
    const double bytes_per_second = device_.lockstep ? 2e10 : 2e9;
    // Each change of the hot bank empties the cache, so a range gives each bank a launch or so. But its hits
    // then come out of order, and a guided run has so many that every launch would bring records to replace
    // others. Its first rate is also far too high, since the first launch leaves whole families unfinished.
    const bool guided = device_.scene->scene.is_guided();
    const std::uint32_t launches =
        guided ? 1 : std::min(device_.plan.volume.slots >> device_.plan.bank_shift, 8U);
    // A core's ticket holds thousands of photons, which count as started once it is taken. So one launch can
    // look a hundred times too fast, and a stop would have to wait for the ranges sized from it.
    const double rate = device_.lockstep ? rate_ : std::min(rate_, kernel_rate());
    return {.first_range = device_.work_items * (device_.lockstep ? 2 : 256),
            .rate = rate / sections(),
            .range_seconds = launch_seconds * launches,
            .merge_seconds = static_cast<double>(device_.plan.total_bytes) / bytes_per_second,
            .most_growth = guided ? 16.0 : 256.0};
}

Worker::Work Worker::Work::split_after(std::uint32_t tickets) {
    Work rest = *this;
    unreported = unreported * tickets / (params.tickets - params.cursor);
    rest.unreported -= unreported;
    params.tickets = rest.params.cursor = params.cursor + tickets;
    return rest;
}

Worker::Work Worker::tickets_for(Range range) const {
    const std::uint32_t slots = device_.plan.volume.slots;
    // A core gains from staying in one slot. On a GPU, large tickets only lengthen the wait for the last
    // photons.
    const std::uint64_t chunk =
        device_.lockstep ? 1 : range.size() / ((device_.plan.form.lanes > 1 ? 8 : 32) * device_.work_items);
    kernel::LaunchParams params{.base = range.first / slots * slots};
    params.first = range.first - params.base;
    params.end = range.end - params.base;
    // Tickets are filled evenly, since a launch's photons are reckoned from its share of them.
    const std::uint64_t per_slot = divide_up(params.end, slots);
    const std::uint64_t largest_chunk = std::clamp<std::uint64_t>(chunk, 1, 16384);
    params.blocks = divide_up(per_slot, largest_chunk);
    params.per_blocks = UINT64_MAX / params.blocks + 1;
    params.chunk = divide_up(per_slot, params.blocks);
    params.tickets = params.blocks * slots;
    params.bank_shift = device_.plan.bank_shift;
    return {params, range.size()};
}

double Worker::photons_to_fill_records() const {
    const auto hits = static_cast<double>(detailed_ + status_.listed);
    if (hits == 0 || section_ > 0 || !device_.lockstep) {
        return 0;
    }
    const double ended = static_cast<double>(started_) - status_.suspended;
    double photons = 1.1 * static_cast<double>(tallies_.max_records) * ended / hits;
    for (const Range& range : ranges_) {
        photons -= static_cast<double>(range.size());
    }
    return photons;
}

std::optional<Worker::Work> Worker::next_work(const Feed& feed) {
    if (const std::optional<Range> range = backlog_.empty() ? feed.take() : std::nullopt) {
        // Each bank spans its whole range, so a later one's records would replace most of those before it.
        Range rest = *range;
        if (const double lead = photons_to_fill_records();
            lead >= 1 && 2 * lead < static_cast<double>(rest.size())) {
            rest.first += static_cast<std::uint64_t>(lead);
            backlog_.push_back(tickets_for({range->first, rest.first}));
        }
        backlog_.push_back(tickets_for(rest));
        if (section_ == 0) {
            ranges_.push_back(*range);
        }
    }
    if (!backlog_.empty()) {
        Work work = backlog_.front();
        backlog_.pop_front();
        // The schedule that a short launch teaches is rough, so launches grow to their full length in steps.
        const double longest = std::min(rate_ * launch_seconds, 8.0 * static_cast<double>(started_));
        const double launches = longest > 0 ? std::round(static_cast<double>(work.unreported) / longest) : 1;
        const auto tickets =
            static_cast<std::uint32_t>((work.params.tickets - work.params.cursor) / std::max(launches, 1.0));
        if (launches > 1 && tickets > 0) {
            backlog_.push_front(work.split_after(tickets));
        }
        return work;
    }
    if (rate_ == 0 && !pending_.empty()) {
        return std::nullopt;  // more comes once the device is measured
    }
    // A guided run ends in many short launches, so the next is queued before it is known to be needed.
    const bool trusts_status = pending_.empty() || device_.scene->scene.is_guided();
    const bool photons_live = (trusts_status && status_.suspended > 0) ||
                              (!pending_.empty() && pending_.back().launch.params.finish == 0);
    return photons_live ? std::optional(Work{.params = {.finish = 1}}) : std::nullopt;
}

void Worker::await_launch(const Feed& feed) {
    const PendingLaunch pending = pending_.front();
    pending_.pop_front();
    const kernel::LaunchParams& params = pending.launch.params;
    const double seconds =
        device_.await(pending.launch, params.finish != 0 ? "last photons" : "photons", pending.unreported,
                      !pending_.empty() && pending_.front().unreported > 0);
    status_ = *pending.launch.status;
    const bool cut_short = status_.cursor < params.tickets - params.cursor;
    const bool out_of_budget =
        (cut_short || (params.finish != 0 && status_.suspended > 0)) && status_.listed <= params.hit_limit;
    if (!shares_copies(params)) {
        schedule_.learn(params, status_, seconds, out_of_budget);
    }
    Work done{params, pending.unreported};
    if (cut_short) {
        backlog_.push_front(done.split_after(status_.cursor));
    }
    const std::uint64_t started = device_.activities.back().amount = done.unreported;
    started_ += started;
    kernel_seconds_ += seconds;
    unreported_seconds_ += params.finish != 0 ? 0 : seconds;
    if (started > 0) {
        rate_ = static_cast<double>(started) / std::max(unreported_seconds_, 1e-6);
        feed.report(started, std::exchange(unreported_seconds_, 0));
    }
}

void Worker::empty_lists() {
    const double start = clock_seconds();
    // Detected photons live several times as long as most. `rate_` would not do here: it counts the time of
    // this pass, so small launches would make the next ones smaller.
    const auto rows = static_cast<std::size_t>(kernel_rate() * launch_seconds / 8);
    const HitWork work{section_, std::min(std::max(rows, device_.work_items), device_.plan.hit_rows),
                       records_, [this] {
                           drain();
                           device_.clear_status();
                       }};
    if (status_.nearly_full != 0) {
        work.drain();
    }
    detail_hits(device_, schedule_, status_.listed, work);
    device_.clear_status();
    detailed_ += std::exchange(status_.listed, 0);
    status_.nearly_full = 0;
    unreported_seconds_ += clock_seconds() - start;
}

void Worker::run(const Feed& feed) {
    while (!feed.is_dropped()) {
        const bool must_pause = status_.listed > device_.plan.hit_limit || status_.nearly_full != 0;
        const bool has_room = pending_.empty() || (pending_.size() < 2 &&
                                                   !is_complete(pending_.front().launch.status_read.event));
        if (std::optional<Work> work = has_room && !must_pause ? next_work(feed) : std::nullopt) {
            schedule_.apply(work->params);
            if (shares_copies(work->params)) {
                schedule_.shorten_for_sharing(work->params);
            }
            pending_.push_back(
                {device_.launch(DeviceScene::Pass::tally, work->params, section_), work->unreported});
        } else if (!pending_.empty()) {
            await_launch(feed);
        } else if (must_pause || status_.listed > 0) {
            empty_lists();
        } else {
            unreported_seconds_ = 0;
            return;
        }
    }
    while (!pending_.empty()) {
        await_launch(feed);
    }
}

void Worker::drain() {
    device_.volume.drain(tallies_.volume, section_, device_.activities);
    device_.sensitivity.drain(tallies_.sensitivity, section_, device_.activities);
    if (section_ == 0) {
        device_.counters.drain(tallies_.counters, 0, device_.activities);
    } else {
        device_.counters.clear();  // these photons were counted with the first section
    }
}

Tallies Worker::collect(const std::function<bool()>& is_dropped) {
    drain();
    for (section_ = 1; section_ < sections() && !is_dropped(); ++section_) {
        std::size_t next = 0;
        run({[&] { return next < ranges_.size() ? std::optional(ranges_[next++]) : std::nullopt; },
             [](std::uint64_t, double) {}, is_dropped});
        drain();
    }
    section_ = 0;
    ranges_.clear();
    records_.flush();
    return std::exchange(tallies_, Tallies(device_.scene->scene));
}

void Worker::discard() {
    device_.clear();
    backlog_.clear();
    status_ = {};
    ranges_.clear();
    records_.flush();
    tallies_ = Tallies(device_.scene->scene);
}

std::vector<TrajectoryPoint> Worker::trace(std::uint64_t photons) {
    return trace_photons(device_, schedule_, photons);
}

}  // namespace mcsim
