#pragma once
// A run's summary as a value, and the one place where it becomes JSON and is read back.

#include <optional>

#include "analysis/summary.hpp"
#include "jobs/run.hpp"

namespace mcsim {

/// How a run stands against its --until-error.
struct GoalOutcome {
    double target = 0;
    std::string subject;
    std::optional<double> error;  ///< the worst of all stages, if each has enough light to tell

    bool reached() const { return error && *error <= target; }
};

/// Empty if the run has no such goal.
std::optional<GoalOutcome> goal_outcome(const Run& run);

/// What a summary says beyond what its Run holds.
struct RunSummary {
    /// The run's own first, in the order in which they arose.
    std::vector<std::string> warnings(const Run& run) const;

    Summary physics;
    std::optional<GoalOutcome> goal;
    std::optional<double> normalizer;  ///< of MCX's formats
    double analysis_seconds = 0;
    double write_seconds = 0;
};

Json summary_json(const Run& run, const RunSummary& summary);

/// What a file's summary says about going on with its run.
struct StoredSummary {
    /// Throws InputError if it is damaged.
    explicit StoredSummary(const Json& summary);

    bool is_unfinished() const { return ending >= Ending::time; }

    Plan plan;
    std::vector<std::uint64_t> looks;  ///< empty unless the run may end early
    Ending ending = Ending::checkpoint;
    bool partial = true;
    std::set<std::string> arithmetic;
    int revision = 0;
    int layout = 0;
};

}  // namespace mcsim
