#pragma once
// One channel's map, cut down to a sparse row.

#include <bit>
#include <functional>
#include <span>
#include <vector>

#include "analysis/statistics.hpp"

namespace mcsim {

/// What one medium has of one bin of the tally.
struct MapEntry {
    std::uint32_t bin, label;
    float value;
    float of_mus = 0;
};

struct MatrixRow {
    std::vector<MapEntry> entries;  ///< in mm, in the order in which they came
    double kept = 0, cut = 0;       ///< mm
};

/// The sums of one medium's entries by their size, in steps of an eighth of an octave.
using SizeSums = std::vector<double>;
inline constexpr int size_shift = 20;

/// Gives what turns each label's entries into mm, from the sum of each label's.
using ScalesOf = std::function<std::vector<double>(std::span<const double>)>;

/// For products of fluences. The row then adds up to the mean path, and each medium to its partial path,
/// which are by label from 1. But where few detected photons went, the product knows better, and is left as
/// it is.
std::vector<double> product_scales(std::span<const double> sums, std::span<const Estimate> partial_paths,
                                   std::span<const Medium> media);

/// How the entries of one medium enter a row.
struct MediumCut {
    double scale = 0;
    float least = INFINITY;  ///< before scaling
};

/// By label, from each one's sums; those of an absent label are empty.
std::vector<MediumCut> medium_cuts(const std::vector<SizeSums>& sums, const ScalesOf& scales_of,
                                   const MatrixSettings& settings);

/// Scales the entries, and leaves out the unwanted labels and the smallest entries: at most `settings.cut` of
/// the row, and ten times that share of any one medium, so that a deep one keeps its shape. `value_of(entry)`
/// stands for an entry's value.
template <class ValueOf>
MatrixRow cut_row(std::span<const MapEntry> entries, const ValueOf& value_of, std::size_t labels,
                  const ScalesOf& scales_of, const MatrixSettings& settings) {
    std::vector<SizeSums> sums(labels);
    for (const MapEntry& entry : entries) {
        if (const float value = value_of(entry); value > 0) {
            sums[entry.label].resize(1 << (31 - size_shift));
            sums[entry.label][std::bit_cast<std::uint32_t>(value) >> size_shift] += value;
        }
    }
    const std::vector<MediumCut> cuts = medium_cuts(sums, scales_of, settings);
    MatrixRow row;
    for (const MapEntry& entry : entries) {
        const auto [scale, least] = cuts[entry.label];
        const float value = value_of(entry);
        if (value >= least && value * scale > 0) {
            row.entries.push_back({entry.bin, entry.label, static_cast<float>(value * scale),
                                   static_cast<float>(entry.of_mus * scale)});
        }
        (value >= least ? row.kept : row.cut) += value * scale;
    }
    return row;
}

}  // namespace mcsim
