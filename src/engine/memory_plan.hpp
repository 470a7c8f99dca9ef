#pragma once

#include <cstddef>

#include "engine/kernel_form.hpp"

namespace mcsim {

/// Four 32-bit words, or three of 64 bits (cl/tally/words.cl).
inline constexpr std::size_t bytes_per_cell = 16;
inline constexpr std::size_t bytes_per_long_cell = 24;

/// Photons and points of trajectories in one launch.
inline constexpr std::size_t traced_photons = 4096;
inline constexpr std::size_t traced_points = 1 << 20;

/// How a scene uses one device's memory. Results do not depend on it.
struct MemoryPlan {
    /// Throws InputError if not even one gate fits.
    MemoryPlan(const KernelScene& scene, const DeviceInfo& device);

    std::size_t bytes_of(const kernel::TallySection& window) const {
        return window.words_per_plane * (long_words ? bytes_per_long_cell : bytes_per_cell);
    }
    bool wide_index() const;
    /// What a work-item keeps between launches: lanes have their ticket beside their photons.
    std::size_t suspended_bytes() const { return (form.lanes > 1 ? form.lanes + 1 : 1) * photon_bytes; }
    std::size_t most_walkers() const { return most_work_items * form.lanes; }
    std::size_t most_hits() const { return MOST_HITS(hit_limit, most_walkers()); }

    KernelForm form;
    std::size_t most_work_items;
    /// The first section of each tally. The photons are run once for each of the `sections`.
    /// Photon i uses slot i mod slots: there is one for each error batch, or more against contention.
    kernel::TallySection volume{}, sensitivity{}, counters{};
    std::uint32_t sections = 1;
    std::uint32_t bank_shift = 0;    ///< a bank, the slots in use at a time, has 2^bank_shift
    std::uint32_t cached_slots = 1;  ///< those beyond are for photons near the source (cl/tally/place.cl)
    bool long_words = false;
    bool interleaved = false;   ///< cl/forms/interleaving.cl
    bool hotspot = false;       ///< cl/forms/hotspot.cl
    std::size_t hit_limit = 0;  ///< detected photons that may wait for their second pass
    std::size_t hit_rows =
        0;  ///< of those, how many are run at once; in one pass all, and one for each walker
    std::size_t staging_bytes = 0;
    std::size_t total_bytes = 0;
    std::size_t photon_bytes = sizeof(kernel::Photon),
                brood_bytes = sizeof(kernel::Brood);  ///< on the device

private:
    MemoryPlan(const KernelScene& scene, const DeviceInfo& device, const KernelForm& in_form);

    /// Gives the bytes of a guided run's map and stacks. A small GPU gets fewer work-items, to make room.
    std::size_t plan_families(const KernelScene& scene, const DeviceInfo& device);
    /// Gives the bytes of all else that is not a volume's tally.
    std::size_t plan_lists(const KernelScene& scene, const DeviceInfo& device);
    void plan_tallies(const KernelScene& scene, const DeviceInfo& device, std::size_t fixed);
    /// Pads each voxel's patterns to suit the cache, if the volume then fits in `room` bytes.
    void plan_interleaving(std::uint32_t patterns, std::size_t room);
    /// More copies of the volume against contention, as far as they fit in `room` bytes.
    void plan_spare_slots(std::uint32_t batches, std::size_t room);
};

}  // namespace mcsim
