#pragma once
// Where the light went.

#include <vector>

#include "analysis/array_builder.hpp"
#include "analysis/tally_view.hpp"

namespace mcsim {

/// Shares of all the weight drawn. The first six add up to 1. At an emitted wavelength they are shares of the
/// exciting light that entered, and add up to `emitted`.
struct EnergyBalance {
    explicit EnergyBalance(const TallyView& view);

    Estimate specular, missed, absorbed, escaped, expired, roulette;
    std::array<Estimate, 6> faces;  ///< parts of `escaped`, in the order of `face_names`
    /// Parts of `escaped` that left back towards the first source, and on the far side.
    Estimate reflected, transmitted;
    Estimate absorbed_of_entered;
    Estimate emitted;
};

/// What one medium absorbed within the window.
struct Absorbed {
    Estimate share;  ///< of all weight drawn
    double dose =
        0;  ///< mW or mJ. Each source or pattern that is kept apart emits the whole power, or its own
    bool has_error = false;
};

/// Adds /media/absorbed, and gives each label's from 1; nothing if that was not summed.
std::vector<Absorbed> add_absorbed_by_medium(const TallyView& view, ArrayBuilder& arrays);

}  // namespace mcsim
