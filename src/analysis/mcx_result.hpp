#pragma once

#include <cstdint>
#include <vector>

#include "base/zeroed.hpp"
#include "tally/records.hpp"

namespace mcsim {

/// A run's result as MCX would give it: its quantity, units, normalisation and order.
struct McxResult {
    /// From the fastest index: pattern, x, y, z, gate, detector, source, part. Empty with -S 0.
    Zeroed<float> volume;
    std::uint32_t patterns = 1;
    std::uint32_t detectors = 1;  ///< above 1 only for a sensitivity with -Y -1
    std::uint32_t sources = 1;    ///< above 1 only when they are kept apart
    std::uint32_t parts = 1;      ///< 2 for a cosine and a sine volume, or a real and an imaginary one
    double normalizer = 1;        ///< the factor from raw sums to normalised values

    /// Of an adjoint output: each of `adjoint_properties` as [part][pair][z][y][x]. `volume` has the
    /// fluences.
    std::vector<Zeroed<float>> adjoint;

    std::uint64_t photons = 0;
    std::uint64_t detected = 0;  ///< including those beyond the records kept
    PhotonRecords records;
    std::vector<TrajectoryPoint> trajectories;
};

}  // namespace mcsim
