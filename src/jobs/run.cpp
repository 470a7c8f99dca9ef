#include "jobs/run.hpp"

#include <algorithm>
#include <future>

#include "analysis/error_goal.hpp"
#include "base/clock.hpp"
#include "base/errors.hpp"
#include "base/platform/system.hpp"
#include "base/text.hpp"
#include "guide/importance_map.hpp"
#include "scene/limits.hpp"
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

/// One stage's result must fit, or the run would fail only at its end. A driver that meets a limit on
/// allocations ends the process, so under such a limit all must fit that the light could come to fill.
void require_host_memory(const Scene& scene) {
    require_room_for_arrays(scene.largest_stage());
    if (allocation_limit() != UINT64_MAX) {
        spare_address_space();
    }
    require_room(scene, needs_with_cpu_device, allocation_limit(), "the run may need", "ulimit allows");
    const TallyLayout layout(scene.largest_stage());
    if (layout.counters() * counter_batches > UINT32_MAX ||
        std::max(layout.volume_sheets(), layout.sensitivity_sheets()) > INT32_MAX) {
        throw InputError("too many sources, detectors, media and gates at once; run fewer sources at a time");
    }
}

/// The errors of a large volume take eight times its memory, so they go before a run is refused for that.
bool can_spare_errors(const Scene& scene, const Plan& plan) {
    const std::string subject = plan.error_of.empty() ? scene.guide : plan.error_of;
    const bool are_needed =
        !plan.until_error.empty() && Subject::has_known_kind(subject) && Subject(subject).is_of_voxels();
    return scene.has_volume_errors() && scene.volume_values() > limits::values_with_errors && !are_needed;
}

Scene without_errors(Scene scene) {
    scene.recording.errors = false;
    return scene;
}

Scene as_memory_allows(const Scene& scene, const Plan& plan) {
    const auto fits = [&] {
        return total_bytes(process_needs(scene)) < 0.75 * static_cast<double>(usable_memory()) &&
               total_bytes(needs_with_cpu_device(scene)) < static_cast<double>(allocation_limit());
    };
    return can_spare_errors(scene, plan) && !fits() ? without_errors(scene) : scene;
}

std::string lack_of_errors(const Scene& scene, const char* limiter) {
    return concat("standard errors of the fluence are off: with them the sums could take ",
                  byte_size(host_tally_bytes(scene)), ", which is too much for ", limiter,
                  ". Use fewer gates, bins (Session.Tally), or one source at a time (Optode.Channels)");
}

/// Takes a run through its stages, stopping to look at the error, to save and for the clock.
class Driver {
public:
    Driver(Run& run, Runner& runner, const Control& control)
        : run_(run), runner_(runner), control_(control) {}

    Ending drive() {
        Ending ending = Ending::photons;
        const std::size_t count = run_.tallies.size();
        for (std::size_t stage = 0; stage < count && ending != Ending::interrupt; ++stage) {
            // Each stage gets an equal part of the time that is left.
            const double now = clock_seconds();
            const double left = start_ + control_.time_limit - now;
            deadline_ = control_.time_limit > 0 ? now + left / static_cast<double>(count - stage) : INFINITY;
            ending = std::max(ending, drive_stage(stage));
        }
        note_devices();
        return ending;
    }

private:
    std::uint64_t total() const { return run_.wanted().size() * run_.tallies.size(); }

    const TallyStore::Ledger& ledger(std::size_t stage) const { return run_.tallies.ledgers()[stage]; }

    /// Also starts to prepare the next stage.
    void load(std::size_t stage) {
        (next_.first == stage && next_.second ? next_.second : runner_.loader_of(run_.scene, stage))();
        next_ = {stage + 1,
                 stage + 1 < run_.tallies.size() ? runner_.loader_of(run_.scene, stage + 1) : nullptr};
    }

    Ending drive_stage(std::size_t stage) {
        if ((stage == 0 || run_.scene.channels) && !run_.scene.stage(stage).is_reversed) {
            goal_ = goal_of(run_, stage);
        }
        for (bool loaded = false;; loaded = true) {
            const std::optional<Ending> early = look(stage);
            const RangeSet left = run_.wanted().without(ledger(stage).done_with(run_.scene.seed));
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
                load(stage);
            }
            // An optode's sums are small and quickly made, so the last leave the memory while it runs.
            auto turning = std::async(run_.scene.channels ? std::launch::async : std::launch::deferred,
                                      [&] { run_.tallies.turn_to(stage); });
            if (!run_.scene.channels) {
                turning.wait();
            }
            const std::uint64_t before = run_.photons_done();
            Tallies more = runner_.run(left.without(RangeSet({run_.looks[stage], UINT64_MAX})),
                                       [&](std::uint64_t done) { return watch(before, done); });
            turning.get();
            run_.tallies.add(stage, std::move(more));
        }
    }

    void report(std::uint64_t done) {
        interrupted_ = interrupted_ || (control_.progress && !control_.progress(done, total()));
    }

    bool watch(std::uint64_t before, std::uint64_t done) {
        report(before + done);
        return !interrupted_ && (done == 0 || clock_seconds() < std::min(deadline_, next_checkpoint_));
    }

    /// A detector's light has no error of its own to reach. With two fifths of its sources' photons, which
    /// the signals need, a product is about as smooth as one of two plain runs of 1e7 photons at 1 %.
    std::uint64_t reversed_photons(const Stage& stage) const {
        const Channels& channels = *run_.scene.channels;
        const std::vector<std::uint32_t>& own = channels.detectors[stage.member].channels;
        std::uint64_t photons = 0;
        for (const std::uint32_t channel : own) {
            photons += ledger(run_.scene.index_of(
                                  {stage.wavelength,
                                   Channels::find(channels.sources, channels.pairs[channel].source)}))
                           .photons /
                       own.size();
        }
        return photons / 5 * 2;
    }

    /// Once all photons below the next look are done: ends the stage, or sets the look after it.
    std::optional<Ending> look(std::size_t stage) {
        const Recording& recording = run_.scene.recording;
        const bool fills = recording.stop_when_full && run_.scene.detects() && run_.plan.shards == 1;
        std::uint64_t& next = run_.looks[stage];
        if (!goal_ && !fills) {
            next = UINT64_MAX;
        }
        const std::uint64_t photons = ledger(stage).photons;
        if (goal_ && run_.scene.stage(stage).is_reversed) {
            next = reversed_photons(run_.scene.stage(stage));
            return photons < next ? std::nullopt : std::optional(Ending::photons);
        }
        if (photons < std::min(next, run_.wanted().size()) || next == UINT64_MAX) {
            return std::nullopt;
        }
        if (fills && ledger(stage).records_are_full && photons > 0) {
            return Ending::records;
        }
        const auto error = goal_
                               ? goal_->measure_to_stop(run_.scene.at_stage(stage), *run_.tallies.read(stage))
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
    std::pair<std::size_t, std::function<void()>> next_;  ///< a stage, and what loads it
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
      looks(scene.stages()),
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
    if (const std::optional goal = goal_of(*this, 0)) {
        plan.error_of = goal->subject();
    } else if (!plan.error_of.empty()) {
        throw InputError("--error-of needs --until-error");
    }
    require_host_memory(scene);
}

Run::Run(const LoadedScene& loaded, const Plan& planned)
    : Run(as_memory_allows(loaded.scene, planned), planned) {
    plan.with_quantity = loaded.quantity_given;
    if (!loaded.photons_flagged) {
        lift_ceiling();
    }
    warnings = loaded.warnings;
    if (scene.recording.errors != loaded.scene.recording.errors) {
        warnings.push_back(lack_of_errors(loaded.scene, "this machine"));
    }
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

std::optional<ErrorGoal> goal_of(const Run& run, std::size_t stage) {
    const Plan& plan = run.plan;
    if (run.scene.channels && Subject::has_known_kind(plan.error_of) &&
        Subject(plan.error_of).is_of_receivers() && plan.error_of.find(':') != std::string::npos) {
        throw InputError(concat("--error-of ", plan.error_of,
                                ": with Optode.Channels, list the channels that matter there"));
    }
    return plan.until_error.empty()
               ? std::nullopt
               : std::optional(ErrorGoal(run.scene.at_stage(stage), plan.until_error, plan.error_of));
}

void require_room_for_arrays(const Scene& scene) {
    require_room(scene, array_needs, usable_memory(), "the result needs", "this machine has");
}

double host_tally_bytes(const Scene& scene) {
    const TallyLayout layout(scene.largest_stage());
    return static_cast<double>(layout.sums()) * sizeof(Sum) * tallies_in_memory(scene);
}

void advance(Run& run, Runner& runner, const Control& control) {
    if (run.photons_done() == 0 && can_spare_errors(run.scene, run.plan) && !runner.has_room_for(run.scene)) {
        run.warnings.push_back(lack_of_errors(run.scene, "the device"));
        run.scene = without_errors(run.scene);
        run.tallies = TallyStore(run.scene, run.scene.output.folder);
    }
    run.ending = Ending::checkpoint;
    run.ending = Driver(run, runner, control).drive();
    check_replay(run);
    if (run.scene.recording.trajectories && run.ending != Ending::interrupt && run.plan.shard == 1) {
        runner.load(run.scene, run.scene.launched_wavelength());
        run.trajectories = runner.trace(run.tallies.ledgers()[run.scene.launched_wavelength()].photons);
    }
}

}  // namespace mcsim
