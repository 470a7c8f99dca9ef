#pragma once

#include <cstddef>

#include "device/device_info.hpp"
#include "engine/kernel_scene.hpp"

namespace mcsim {

/// Four 32-bit words, or three of 64 bits (cl/words.cl).
inline constexpr std::size_t bytes_per_cell = 16;
inline constexpr std::size_t bytes_per_long_cell = 24;

/// How a scene uses one device's memory.
struct MemoryPlan {
    /// Throws InputError if not even one gate fits.
    MemoryPlan(const KernelScene& scene, const DeviceInfo& device);

    std::size_t most_work_items;
    /// Copies of the volume tally: one for each error batch, or more against contention. Photon i uses copy
    /// i mod slots, and 2^group_shift of them are hot at a time.
    std::uint32_t slots = 1;
    std::uint32_t group_shift = 0;
    /// Sheets held at once. The photons are run `passes` times to fill them all.
    std::size_t volume_sheets = 0;
    std::size_t sensitivity_sheets = 0;
    std::uint32_t passes = 1;
    std::size_t hit_limit = 0;  ///< detected photons that may wait for their second pass
    std::size_t hit_rows = 0;   ///< of those, how many are run at once
    std::size_t staging_bytes = 0;
    std::size_t total_bytes = 0;
    bool long_words = false;
    bool wide_index = false;  ///< a tally has more than 2^32 words
};

/// Photons and points of trajectories in one launch.
inline constexpr std::size_t traced_photons = 4096;
inline constexpr std::size_t traced_points = 1 << 20;

}  // namespace mcsim
