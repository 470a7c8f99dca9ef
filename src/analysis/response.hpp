#pragma once

#include <vector>

#include "analysis/statistics.hpp"

namespace mcsim {

/// An instrument's response, as it moves light between the bins of a time curve. It has an area of 1, and
/// the light of a bin is taken to be even over it. What it moves beyond the window is lost.
class Blur {
public:
    Blur(const Response& response, double bin_width, std::size_t bins);

    std::vector<Batches> applied_to(const std::vector<Batches>& curve) const;

    /// By so many bins, of such a share.
    const std::vector<std::pair<std::int64_t, double>>& moves() const { return moves_; }

private:
    std::vector<std::pair<std::int64_t, double>> moves_;
};

}  // namespace mcsim
