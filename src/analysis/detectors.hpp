#pragma once
// What detectors received: sums over every detected photon, however many records were kept.

#include <optional>
#include <vector>

#include "analysis/tally_view.hpp"
#include "base/json.hpp"

namespace mcsim {

/// A signal from fewer effective photons than this is not to be trusted, and neither is its error.
inline constexpr double trusted_photons = 100;

/// The same for a `variance_share` from this up: the bound that reactor codes set on the variance of the
/// variance.
inline constexpr double trusted_variance_share = 0.1;

/// One receiver's view of one emitter.
struct Signal {
    Signal(const TallyView& view, std::size_t emitter_index, std::size_t receiver_index);

    /// Enough photons carry both the signal and its variance.
    bool is_trusted() const {
        return effective_photons >= trusted_photons && variance_share < trusted_variance_share;
    }

    std::size_t emitter, receiver;
    std::uint64_t photons;
    double effective_photons;  ///< (sum of w)^2 / sum of w^2, where w is of a whole family
    /// When guided: about one over the number of families that carry the variance.
    double variance_share = 0;
    bool has_family_error = false;        ///< its error is from the families' spread, not the batches'
    Estimate weight;                      ///< per unit of light entered
    Estimate mean_path;                   ///< mm
    Estimate mean_time;                   ///< s
    std::vector<Estimate> partial_paths;  ///< mm, by label from 1
    double entered_dose = 0;              ///< what `weight` is a share of, in mW or mJ; 0 without a dose
    std::optional<double> distance;       ///< mm from where the light enters, if it has one source
    /// Its place among the scene's channels. The emitter and the receiver are then places in the whole scene.
    std::optional<std::size_t> channel;
};

/// An entry of the summary's "detectors".
Json signal_json(const Scene& scene, const Signal& signal);

}  // namespace mcsim
