#include "analysis/matrix_row.hpp"

#include <algorithm>
#include <numeric>

namespace mcsim {

namespace {

/// A partial path with this relative error is as uncertain as a product is.
constexpr double product_error = 0.04;

}  // namespace

std::vector<double> product_scales(std::span<const double> sums, std::span<const Estimate> partial_paths,
                                   std::span<const Medium> media) {
    // The light that a detector takes is the light that it would send, over n^2.
    std::vector<double> scales(sums.size());
    double mean_path = 0;
    for (std::size_t label = 1; label < sums.size(); ++label) {
        scales[label] = 1 / (media[label].n * media[label].n);
        mean_path += partial_paths[label - 1].value;
    }
    const auto fit_mean_path = [&] {
        const double total = std::inner_product(sums.begin(), sums.end(), scales.begin(), 0.0);
        std::ranges::for_each(scales, [&](double& scale) { scale *= total > 0 ? mean_path / total : 0; });
    };
    fit_mean_path();
    for (std::size_t label = 1; label < sums.size(); ++label) {
        if (const auto [path, error] = partial_paths[label - 1]; path > 0 && sums[label] > 0) {
            const double doubt = std::pow(error / path / product_error, 4);
            scales[label] = std::lerp(scales[label], path / sums[label], 1 / (1 + doubt));
        }
    }
    fit_mean_path();
    return scales;
}

std::vector<MediumCut> medium_cuts(const std::vector<SizeSums>& sums, const ScalesOf& scales_of,
                                   const MatrixSettings& settings) {
    std::vector<double> totals;
    totals.reserve(sums.size());
    for (const SizeSums& own : sums) {
        totals.push_back(std::accumulate(own.begin(), own.end(), 0.0));
    }
    const std::vector<double> scales = scales_of(totals);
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
        const double path = totals[label] * scales[label];
        cuts[label] = {scales[label], 0};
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
