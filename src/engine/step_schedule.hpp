#pragma once

#include <cstdint>

#include "kernel/types.hpp"

namespace mcsim {

/// What makes a kernel's steps or services dearer than those of the plainest.
struct StepBurdens {
    bool polarised = false;
    bool searches = false;        ///< a service looks for a ray's entry or a true surface
    bool awaits_carries = false;  ///< a service waits for each of its additions to a 32-bit word
};

/// How photons that walk side by side take turns between scattering, crossing and services
/// (cl/transport/loop.cl). It is learnt from what photons were doing in earlier launches. Results do not
/// depend on it.
class StepSchedule {
public:
    StepSchedule(bool lockstep, double scattering_share, StepBurdens burdens = {});

    /// Sets the launch's schedule and its budget.
    void apply(kernel::LaunchParams& launch) const;
    /// For the last launches of a guided run, after each of which idle walkers are given copies.
    void shorten_for_sharing(kernel::LaunchParams& launch) const;
    void learn(const kernel::LaunchParams& launch, const kernel::Status& status, double seconds,
               bool out_of_budget);

private:
    bool lockstep_;
    double scatter_cost_, service_cost_;
    double scattering_share_;         ///< of all steps
    double steps_per_service_ = 200;  ///< that a photon takes before it needs one
    double step_budget_;              ///< of a work-item in one launch
};

}  // namespace mcsim
