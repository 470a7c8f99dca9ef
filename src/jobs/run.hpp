#pragma once
// One simulation from its first photon to its last, however often it is stopped on the way.

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/error_goal.hpp"
#include "engine/runner.hpp"
#include "input/load.hpp"
#include "tally/corrections.hpp"
#include "tally/store.hpp"

namespace mcsim {

/// What a run is to do beyond its scene. A file keeps it, so that `resume` goes on in the same way.
struct Plan {
    std::uint32_t shard = 1;  ///< of `shards`, from 1
    std::uint32_t shards = 1;
    std::string until_error, error_of;  ///< as ErrorGoal takes them
    bool portable = false;
    bool with_quantity = false;       ///< the HDF5 file also gets the scene's output type
    std::optional<bool> keep_state;   ///< in a finished file; by default where that is cheap
    double checkpoint_seconds = 300;  ///< 0: never
};

/// The count of a run that only its error ends.
inline constexpr std::uint64_t open_ceiling = 1'000'000'000'000;

enum class Ending { photons, error, records, time, interrupt, checkpoint, shards };

struct Run {
    /// Throws InputError if the plan does not suit the scene.
    Run(Scene of, Plan planned);
    /// With what the input asked for and was warned of. Its own warnings follow those.
    Run(const LoadedScene& loaded, const Plan& planned);

    /// An input's count was chosen for a plain run, so it does not stop a guided one short of its error.
    void lift_ceiling();

    /// The photons of the scene's seed that this run is to do at each stage.
    RangeSet wanted() const;
    /// Its own photons at all stages.
    std::uint64_t photons_done() const;
    bool is_unfinished() const { return ending >= Ending::time; }
    /// Such a file holds its state and is marked.
    bool is_partial() const { return is_unfinished() || plan.shards > 1; }

    Scene scene;
    Plan plan;
    TallyStore tallies;
    std::vector<std::uint64_t> looks;  ///< for each stage, the count at which it may next end early
    std::vector<TrajectoryPoint> trajectories;
    Ending ending = Ending::checkpoint;
    /// Each kind of arithmetic that went into the tallies. With more than one, no plain run gives these bits.
    std::set<std::string> arithmetic;
    /// What the release that made the tallies got wrong in them (tally/corrections.hpp); empty if nothing.
    std::string known_faults() const { return corrected_since(revision, scene); }
    int revision = tally_revision;

    RunRecord record;  ///< of this process alone
    double started;    ///< on clock_seconds
    std::vector<std::string> warnings;
    std::string command_line;
};

struct Control {
    double time_limit = 0;  ///< s; 0: none
    /// Called on the calling thread about 20 times a second, with the photons done and wanted.
    /// Returning false interrupts the run.
    std::function<bool(std::uint64_t, std::uint64_t)> progress;
    /// Saves the run as it stands. Without it there are no checkpoints.
    std::function<void(const Run&)> checkpoint;
};

/// For a stage that is not reversed; none without --until-error. Throws InputError.
std::optional<ErrorGoal> goal_of(const Run& run, std::size_t stage);

/// Throws InputError unless the arrays of all stages fit in memory at once.
void require_room_for_arrays(const Scene& scene);

/// The most that the tallies take on the host: they hold only what light reaches.
double host_tally_bytes(const Scene& scene);

/// Runs what is left to do, and sets `ending`.
void advance(Run& run, Runner& runner, const Control& control);

}  // namespace mcsim
