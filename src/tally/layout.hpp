#pragma once

#include <array>
#include <cstdint>

#include "kernel/padded_grid.hpp"
#include "scene/scene.hpp"

namespace mcsim {

inline constexpr std::uint32_t counter_batches = COUNTER_BATCHES;

/// Where each sum of a run lives. It follows from the scene alone, never from the devices.
struct TallyLayout {
    explicit TallyLayout(const Scene& scene);

    PaddedGrid grid;
    std::size_t sheet_cells;
    std::uint32_t gates, emitters;
    /// Photon i is in batch i mod `batches` of the volume tally; 1 when it has no standard errors.
    std::uint32_t batches = 1;
    /// Stacks of sheets: fluence, then weighted length (-O L), then the energy absorbed where a cell has
    /// no one mua, and with mixed labels the part of it that each voxel's second label took, then the real
    /// and the imaginary part of the fluence.
    std::uint32_t quantities = 0;
    bool has_length = false, has_absorbed = false, has_complex = false;

    std::uint32_t receivers = 0;  ///< the detectors, and one more for all detecting faces
    std::uint32_t path_columns, curve_bins, frequencies, rings, family_counters;
    std::uint32_t time_squares = 0, delays = 0;  ///< counters of each receiver
    std::array<kernel::Moment, 2> moments{};
    std::uint32_t moment_count = 0;
    /// Whether counters take what each medium absorbs, as they do where the volume tally does not cover all.
    bool has_medium_sums = false;
    std::uint32_t stokes_counters = 0;  ///< of each receiver
    bool has_emission = false;          ///< the weight emitted by fluorophores is counted
    std::size_t pixels = 0;             ///< of the camera
    std::uint32_t images = 1;           ///< in each gate: I, and for polarised light Q, U and V

    std::size_t volume_sheets() const { return std::size_t{quantities} * emitters * gates; }
    std::size_t volume_sheet(std::size_t quantity, std::size_t emitter, std::size_t gate) const {
        return (quantity * emitters + emitter) * gates + gate;
    }
    /// Of the first emitter and gate. The imaginary part is part 1.
    std::size_t complex_sheet(std::size_t part) const { return volume_sheet(quantities - 2 + part, 0, 0); }
    std::size_t sensitivity_sheets() const {
        return std::size_t{moment_count} * emitters * receivers * gates;
    }
    std::size_t sensitivity_sheet(std::size_t moment, std::size_t emitter, std::size_t receiver,
                                  std::size_t gate) const {
        return ((moment * emitters + emitter) * receivers + receiver) * gates + gate;
    }

    static std::size_t emitter_counter(std::size_t emitter) { return kernel::FIXED_COUNTERS + emitter; }
    std::size_t ring_counter(std::size_t emitter) const {
        return emitter_counter(emitters) + emitter * rings;
    }
    std::size_t receiver_stride() const {
        return std::size_t{kernel::RECEIVED_FIXED} + path_columns + curve_bins + 2 * frequencies +
               stokes_counters + time_squares + delays + family_counters;
    }
    std::size_t receiver_counter(std::size_t emitter, std::size_t receiver) const {
        return ring_counter(emitters) + (emitter * receivers + receiver) * receiver_stride();
    }
    std::size_t curve_counter(std::size_t emitter, std::size_t receiver) const {
        return receiver_counter(emitter, receiver) + kernel::RECEIVED_FIXED + path_columns;
    }
    std::size_t frequency_counter(std::size_t emitter, std::size_t receiver) const {
        return curve_counter(emitter, receiver) + curve_bins;
    }
    std::size_t stokes_counter(std::size_t emitter, std::size_t receiver) const {
        return time_square_counter(emitter, receiver) - stokes_counters;
    }
    std::size_t time_square_counter(std::size_t emitter, std::size_t receiver) const {
        return delay_counter(emitter, receiver) - time_squares;
    }
    std::size_t delay_counter(std::size_t emitter, std::size_t receiver) const {
        return family_counter(emitter, receiver) - delays;
    }
    std::size_t family_counter(std::size_t emitter, std::size_t receiver) const {
        return receiver_counter(emitter, receiver + 1) - family_counters;
    }
    /// They start a tile of their own, so that all other counters are as in a file without them. Label 0 of
    /// emitter 0 is the weight that entered while they were summed.
    std::size_t medium_counter(std::size_t emitter, std::size_t label) const {
        return whole_tiles(receiver_counter(emitters, 0)) + emitter * path_columns + label;
    }
    std::size_t emission_counter() const {
        return whole_tiles(has_medium_sums ? medium_counter(emitters, 1) : medium_counter(0, 0));
    }
    /// The first pixel of an image's first gate.
    std::size_t image_counter(std::size_t emitter, std::size_t image) const {
        return emission_counter() + (has_emission ? 1 : 0) + (emitter * images + image) * gates * pixels;
    }
    std::size_t counters() const { return whole_tiles(image_counter(emitters, 0)); }

    /// Of all three tallies, in all their batches.
    std::size_t sums() const {
        return (volume_sheets() * batches + sensitivity_sheets()) * sheet_cells +
               counters() * counter_batches;
    }
};

}  // namespace mcsim
