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
    std::uint32_t gates, channels;
    /// Photon i is in batch i mod `batches` of the volume tally; 1 when it has no standard errors.
    std::uint32_t batches = 1;
    /// Stacks of sheets: fluence, then weighted length (-O L), then the energy absorbed where a cell has
    /// no one mua, and with mixed labels the part of it that each voxel's second label took.
    std::uint32_t quantities = 0;
    bool has_length = false, has_absorbed = false;

    std::uint32_t receivers = 0;  ///< the detectors, and one more for all detecting faces
    std::uint32_t path_columns, curve_bins, frequencies, rings, family_counters;
    std::array<kernel::Moment, 2> moments{};
    std::uint32_t moment_count = 0;
    /// Whether counters take what each medium absorbs, as they do where the volume tally does not cover all.
    bool has_medium_sums = false;

    std::size_t volume_sheets() const { return std::size_t{quantities} * channels * gates; }
    std::size_t volume_sheet(std::size_t quantity, std::size_t channel, std::size_t gate) const {
        return (quantity * channels + channel) * gates + gate;
    }
    std::size_t sensitivity_sheets() const {
        return std::size_t{moment_count} * channels * receivers * gates;
    }
    std::size_t sensitivity_sheet(std::size_t moment, std::size_t channel, std::size_t receiver,
                                  std::size_t gate) const {
        return ((moment * channels + channel) * receivers + receiver) * gates + gate;
    }

    static std::size_t channel_counter(std::size_t channel) { return kernel::FIXED_COUNTERS + channel; }
    std::size_t ring_counter(std::size_t channel) const {
        return channel_counter(channels) + channel * rings;
    }
    std::size_t receiver_stride() const {
        return std::size_t{kernel::RECEIVED_FIXED} + path_columns + curve_bins + 2 * frequencies +
               family_counters;
    }
    std::size_t receiver_counter(std::size_t channel, std::size_t receiver) const {
        return ring_counter(channels) + (channel * receivers + receiver) * receiver_stride();
    }
    std::size_t curve_counter(std::size_t channel, std::size_t receiver) const {
        return receiver_counter(channel, receiver) + kernel::RECEIVED_FIXED + path_columns;
    }
    std::size_t family_counter(std::size_t channel, std::size_t receiver) const {
        return receiver_counter(channel, receiver + 1) - family_counters;
    }
    /// They start a tile of their own, so that all other counters are as in a file without them. Label 0 of
    /// channel 0 is the weight that entered while they were summed.
    std::size_t medium_counter(std::size_t channel, std::size_t label) const {
        return whole_tiles(receiver_counter(channels, 0)) + channel * path_columns + label;
    }
    std::size_t counters() const {
        return whole_tiles(has_medium_sums ? medium_counter(channels, 1) : medium_counter(0, 0));
    }

    /// Of all three tallies, in all their batches.
    std::size_t sums() const {
        return (volume_sheets() * batches + sensitivity_sheets()) * sheet_cells +
               counters() * counter_batches;
    }
};

}  // namespace mcsim
