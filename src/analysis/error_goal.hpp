#pragma once
// --until-error: what must be how precise, and at which photon counts to look.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scene/subject.hpp"
#include "tally/tallies.hpp"

namespace mcsim {

class ErrorGoal {
public:
    /// `error` is "1%" or "0.01". `subject` is a Subject's text; empty means the guide's goal, or else the
    /// detectors if there are any. Throws InputError.
    ErrorGoal(const Scene& scene, const std::string& error, const std::string& subject);

    double target() const { return target_; }
    bool needs_volume() const { return subject_.is_of_voxels(); }
    std::string subject() const { return subject_.text(); }

    /// The largest relative error of the subjects; none while any has too few hits to tell.
    std::optional<double> measure(const Scene& one_stage, const Tallies& tallies) const;
    /// The same for `is_met` and `next_look`, whose margin may be that of a guided signal's family sums. A
    /// bright signal's error is from the batches alone, so it is raised here by the rest of their margin.
    std::optional<double> measure_to_stop(const Scene& one_stage, const Tallies& tallies) const;
    bool is_met(std::optional<double> error) const;

    /// The count at which to look after `photons`, given the error there. It is always a rung of one fixed
    /// ladder, so the outcome depends on the tallies alone.
    std::uint64_t next_look(std::uint64_t photons, std::optional<double> error) const;

private:
    std::optional<double> largest_error(const Scene& one_stage, const Tallies& tallies,
                                        double bright_signal_factor) const;

    double target_;
    Subject subject_;
    bool guided_;
    std::vector<std::size_t> receivers_;  ///< that count
    double caution_ = 1;                  ///< allows for the scatter of the error itself
};

}  // namespace mcsim
