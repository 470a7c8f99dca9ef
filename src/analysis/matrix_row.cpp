#include "analysis/matrix_row.hpp"

#include <algorithm>
#include <numeric>

namespace mcsim {

std::vector<MediumCut> medium_cuts(const std::vector<SizeSums>& sums, std::span<const Estimate> partial_paths,
                                   const MatrixSettings& settings) {
    const auto size_at = [](std::size_t step) {
        return std::bit_cast<float>(static_cast<std::uint32_t>(step << size_shift));
    };
    struct Step {
        double size;  ///< mm
        std::uint32_t label, index;
    };
    std::vector<Step> steps;
    std::vector<MediumCut> cuts(sums.size());
    std::vector<double> allowances(sums.size());  // mm that may still go; that of label 0 is the row's
    for (std::uint32_t label = 1; label < sums.size(); ++label) {
        if (sums[label].empty() ||
            !(settings.labels.empty() || std::ranges::binary_search(settings.labels, label))) {
            continue;
        }
        const double path = partial_paths[label - 1].value;
        cuts[label] = {path / std::accumulate(sums[label].begin(), sums[label].end(), 0.0), 0};
        allowances[label] = 10 * settings.cut * path;
        allowances[0] += settings.cut * path;
        for (std::uint32_t index = 0; index < sums[label].size(); ++index) {
            if (sums[label][index] > 0) {
                steps.push_back({size_at(index) * cuts[label].scale, label, index});
            }
        }
    }
    std::ranges::stable_sort(steps, {}, &Step::size);
    for (const Step& step : steps) {
        const double path = sums[step.label][step.index] * cuts[step.label].scale;
        allowances[step.label] -= path;
        if (allowances[step.label] >= 0 && path <= allowances[0]) {
            allowances[0] -= path;
            cuts[step.label].least = size_at(step.index + 1);
        } else {
            allowances[step.label] = -1;
        }
    }
    return cuts;
}

}  // namespace mcsim
