#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "tally/tile_sums.hpp"

namespace mcsim {

/// One sum for each batch of photons. Entries past the number of batches are zero.
using Batches = std::array<double, counter_batches>;

struct Estimate {
    double value = 0;
    double error = 0;  ///< standard error

    Estimate operator*(double factor) const { return {value * factor, error * std::abs(factor)}; }
};

/// A denominator that many sums share, such as the light that entered in each batch.
class Denominator {
public:
    /// `count` batches; finer ones in `sums` are folded into them.
    Denominator(const Batches& sums, std::uint32_t count);

    double total() const { return total_; }

    /// The ratio of totals. Its error comes from how each batch strays from that ratio, so batches may differ
    /// in size, and noise that both sums share cancels. From a single batch the error is the whole value.
    Estimate divide(const Batches& numerator) const {
        double sum = 0;
        for (std::uint32_t batch = 0; batch < count_; ++batch) {
            sum += numerator[batch];
        }
        const double ratio = sum * inverse_;
        double squares = 0;
        for (std::uint32_t batch = 0; batch < count_; ++batch) {
            const double residual = numerator[batch] - ratio * sums_[batch];
            squares += residual * residual;
        }
        return {ratio,
                correction_ > 0 ? std::sqrt(squares * correction_) * std::abs(inverse_) : std::abs(ratio)};
    }

private:
    Batches sums_{};
    std::uint32_t count_;
    double total_ = 0;
    double inverse_ = 0;     ///< 0 if there was no light
    double correction_ = 0;  ///< k / (k - 1) for the k batches that have any
};

[[noreturn]] void refuse_non_finite(double value);

/// A value as the files store it. Throws RunError if single precision cannot hold it.
inline float stored(double value) {
    if (!(std::abs(value) <= std::numeric_limits<float>::max())) {
        refuse_non_finite(value);
    }
    return static_cast<float>(value);
}

/// Adds `factor` times a cell's sums to `into`.
inline void accumulate(Batches& into, const TileSums& sums, std::size_t cell, double factor = 1) {
    const Sum* tile = sums.tile(cell / tile_cells);
    for (std::uint32_t batch = 0; tile != nullptr && batch < sums.batches(); ++batch) {
        into[batch] += factor * to_double(tile[batch * tile_cells + cell % tile_cells]);
    }
}

inline void accumulate(Batches& into, const Batches& more, double factor = 1) {
    for (std::size_t batch = 0; batch < into.size(); ++batch) {
        into[batch] += factor * more[batch];
    }
}

/// The sums of `count` neighbouring cells together.
inline Batches batches_of(const TileSums& sums, std::size_t cell, std::size_t count = 1) {
    Batches batches{};
    for (std::size_t i = 0; i < count; ++i) {
        accumulate(batches, sums, cell + i);
    }
    return batches;
}

}  // namespace mcsim
