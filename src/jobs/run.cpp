#include "jobs/run.hpp"

#include <algorithm>

#include "analysis/error_goal.hpp"
#include "base/clock.hpp"
#include "base/errors.hpp"
#include "base/platform/system.hpp"
#include "base/text.hpp"
#include "guide/importance_map.hpp"
#include "tally/memory_needs.hpp"

namespace mcsim {
namespace {

/// A run without a ceiling gives up on a goal that so many guided photons have hardly reached.
constexpr std::uint64_t hopeless_photons = 1 << 26;

Needs needs_with_cpu_device(const Scene& scene) {
    Needs needs = process_needs(scene);
    std::ranges::move(least_device_needs(scene), std::back_inserter(needs));
    return needs;
}

void require_room(const Scene& scene, Needs (*needs_of)(const Scene&), std::uint64_t limit,
                  const char* subject, const char* limiter) {
    const auto room = static_cast<double>(limit);
    if (const double bytes = total_bytes(needs_of(scene)); bytes > room) {
        throw InputError(concat("too little memory: ", subject, " ", byte_size(bytes), ", and ", limiter, " ",
                                byte_size(room), ". ", explain_shortage(scene, needs_of, {room})));
    }
}

/// One wavelength's result must fit, or the run would fail only at its end. A driver that meets a limit on
/// allocations ends the process, so under such a limit all must fit that the light could come to fill.
void require_host_memory(const Scene& scene) {
    require_room_for_arrays(scene.at_wavelength(0));
    require_room(scene, needs_with_cpu_device, allocation_limit(), "the run may need", "ulimit allows");
    const TallyLayout layout(scene.at_wavelength(0));
    if (layout.counters() * counter_batches > UINT32_MAX ||
        std::max(layout.volume_sheets(), layout.sensitivity_sheets()) > INT32_MAX) {
        throw InputError("too many sources, detectors, media and gates at once; run fewer sources at a time");
    }
}

/// Takes a run through its wavelengths, stopping to look at the error, to save and for the clock.
class Driver {
public:
    Driver(Run& run, Runner& runner, const Control& control) : run_(run), runner_(runner), control_(control) {
        if (!run.plan.until_error.empty()) {
            goal_.emplace(run.scene, run.plan.until_error, run.plan.error_of);
        }
    }

    Ending drive() {
        Ending ending = Ending::photons;
        const std::size_t count = run_.tallies.size();
        for (std::size_t wavelength = 0; wavelength < count && ending != Ending::interrupt; ++wavelength) {
            // Each wavelength gets an equal part of the time that is left.
            const double now = clock_seconds();
            const double left = start_ + control_.time_limit - now;
            deadline_ =
                control_.time_limit > 0 ? now + left / static_cast<double>(count - wavelength) : INFINITY;
            ending = std::max(ending, drive_wavelength(wavelength));
        }
        note_devices();
        return ending;
    }

private:
    std::uint64_t total() const { return run_.wanted().size() * run_.tallies.size(); }

    const TallyStore::Ledger& ledger(std::size_t wavelength) const {
        return run_.tallies.ledgers()[wavelength];
    }

    Ending drive_wavelength(std::size_t wavelength) {
        for (bool loaded = false;; loaded = true) {
            const std::optional<Ending> early = look(wavelength);
            const RangeSet left = run_.wanted().without(ledger(wavelength).done_with(run_.scene.seed));
            if (early || left.empty()) {
                return early.value_or(Ending::photons);
            }
            // The runner never calls the watcher on a range that is short, as those of a sweep may all be.
            report(run_.photons_done());
            if (interrupted_ || (loaded && clock_seconds() >= deadline_)) {
                return interrupted_ ? Ending::interrupt : Ending::time;
            }
            if (clock_seconds() >= next_checkpoint_) {
                note_devices();
                control_.checkpoint(run_);
                next_checkpoint_ = checkpoint_time();
            }
            if (!loaded) {
                runner_.load(run_.scene, wavelength);
                run_.tallies.turn_to(wavelength);
            }
            const std::uint64_t before = run_.photons_done();
            run_.tallies.add(wavelength,
                             runner_.run(left.without(RangeSet({run_.looks[wavelength], UINT64_MAX})),
                                         [&](std::uint64_t done) { return watch(before, done); }));
        }
    }

    void report(std::uint64_t done) {
        interrupted_ = interrupted_ || (control_.progress && !control_.progress(done, total()));
    }

    bool watch(std::uint64_t before, std::uint64_t done) {
        report(before + done);
        return !interrupted_ && (done == 0 || clock_seconds() < std::min(deadline_, next_checkpoint_));
    }

    /// Once all photons below the next look are done: ends the wavelength, or sets the look after it.
    std::optional<Ending> look(std::size_t wavelength) {
        const Recording& recording = run_.scene.recording;
        const bool fills = recording.stop_when_full && run_.scene.detects() && run_.plan.shards == 1;
        std::uint64_t& next = run_.looks[wavelength];
        if (!goal_ && !fills) {
            next = UINT64_MAX;
        }
        const std::uint64_t photons = ledger(wavelength).photons;
        if (photons < std::min(next, run_.wanted().size()) || next == UINT64_MAX) {
            return std::nullopt;
        }
        if (fills && ledger(wavelength).records_are_full && photons > 0) {
            return Ending::records;
        }
        const auto error = goal_ ? goal_->measure_to_stop(run_.scene.at_wavelength(wavelength),
                                                          *run_.tallies.read(wavelength))
                                 : std::nullopt;
        if (goal_ && goal_->is_met(error)) {
            return Ending::error;
        }
        if (goal_ && !error && run_.scene.photons == open_ceiling && photons >= hopeless_photons) {
            return Ending::photons;
        }
        next = goal_ ? goal_->next_look(photons, error) : std::max<std::uint64_t>(2 * photons, 1024);
        return std::nullopt;
    }

    void note_devices() {
        run_.record = runner_.record();
        for (const DeviceRecord& device : run_.record.devices) {
            if (device.photons > 0) {
                run_.arithmetic.insert(
                    concat("transport version ", transport_version, ", ",
                           run_.scene.is_guided() ? concat("guide version ", guide_version, ", ") : "",
                           device.portable ? "portable"
                                           : concat("fast on ", device.name, ", driver ", device.driver)));
            }
        }
    }

    double checkpoint_time() const {
        const bool saves = control_.checkpoint && run_.plan.checkpoint_seconds > 0;
        return saves ? clock_seconds() + run_.plan.checkpoint_seconds : INFINITY;
    }

    Run& run_;
    Runner& runner_;
    const Control& control_;
    std::optional<ErrorGoal> goal_;
    double start_ = clock_seconds();
    double deadline_ = INFINITY;
    double next_checkpoint_ = checkpoint_time();
    bool interrupted_ = false;
};

void check_replay(Run& run) {
    const Scene& scene = run.scene;
    if (!scene.replay || !scene.detects()) {
        return;
    }
    const std::uint64_t photons = run.tallies.ledgers()[0].photons;
    const auto detected =
        static_cast<std::uint64_t>(run.tallies.read(0)->counters.total(kernel::COUNT_DETECTED) >> 56);
    if (detected == photons) {
        return;
    }
    const std::string lost =
        concat(photons - detected, " of the ", photons, " replayed photons were not detected again");
    if (scene.time.start == 0 && !flies_through_medium(scene)) {
        throw RunError(lost +
                       "; replay on the kind of device that made the seeds, with its --math and time window");
    }
    run.warnings.push_back(lost +
                           ". The first release kept seeds of photons that arrive outside the time window, "
                           "and those are left out. If the seeds are newer, replay on the kind of device "
                           "that made them, with its --math");
}

}  // namespace

Run::Run(Scene of, Plan planned)
    : scene(std::move(of)),
      plan(std::move(planned)),
      tallies(scene, scene.output.folder),
      looks(scene.wavelengths()),
      started(clock_seconds()) {
    if (plan.shards > 1 && scene.seed_from_clock) {
        throw InputError(
            "--shard needs one seed for all shards, but this input takes its seed from the clock; give one "
            "with -E");
    }
    if (plan.shards > 1 && !plan.until_error.empty()) {
        throw InputError(
            "--until-error cannot be used with --shard, since no shard sees the whole run; give -n");
    }
    if (!plan.until_error.empty()) {
        plan.error_of = ErrorGoal(scene, plan.until_error, plan.error_of).subject();
    } else if (!plan.error_of.empty()) {
        throw InputError("--error-of needs --until-error");
    }
    require_host_memory(scene);
}

Run::Run(const LoadedScene& loaded, Plan planned) : Run(loaded.scene, std::move(planned)) {
    plan.with_quantity = loaded.quantity_given;
    if (!loaded.photons_flagged) {
        lift_ceiling();
    }
    warnings = loaded.warnings;
    if (const auto usable = static_cast<double>(usable_memory()); host_tally_bytes(scene) > usable) {
        warnings.push_back(concat("if light reaches every voxel in every gate, the tallies will need ",
                                  byte_size(host_tally_bytes(scene)), ", and this machine has ",
                                  byte_size(usable), "; use fewer gates or voxels if the run is killed"));
    }
}

void Run::lift_ceiling() {
    if (scene.is_guided() && !plan.until_error.empty()) {
        scene.photons = open_ceiling;
    }
}

RangeSet Run::wanted() const {
    const auto boundary = [&](std::uint32_t shard) {
        return static_cast<std::uint64_t>(Sum{scene.photons} * shard / plan.shards);
    };
    return RangeSet({boundary(plan.shard - 1), boundary(plan.shard)});
}

std::uint64_t Run::photons_done() const {
    std::uint64_t photons = 0;
    for (const TallyStore::Ledger& ledger : tallies.ledgers()) {
        photons += ledger.done_with(scene.seed).size();
    }
    return photons;
}

void require_room_for_arrays(const Scene& scene) {
    require_room(scene, array_needs, usable_memory(), "the result needs", "this machine has");
}

double host_tally_bytes(const Scene& scene) {
    const TallyLayout layout(scene.at_wavelength(0));
    return static_cast<double>(layout.sums()) * sizeof(Sum) * tallies_in_memory(scene);
}

void advance(Run& run, Runner& runner, const Control& control) {
    run.ending = Ending::checkpoint;
    run.ending = Driver(run, runner, control).drive();
    check_replay(run);
    if (run.scene.recording.trajectories && run.ending != Ending::interrupt && run.plan.shard == 1) {
        runner.load(run.scene, 0);
        run.trajectories = runner.trace(run.tallies.ledgers()[0].photons);
    }
}

}  // namespace mcsim
