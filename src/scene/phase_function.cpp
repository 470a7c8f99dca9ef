#include "scene/phase_function.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "base/parallel.hpp"

namespace mcsim {
namespace {

double henyey_greenstein_density(double g, double cosine) {
    const double base = 1 + g * g - 2 * g * cosine;
    return (1 - g * g) / (base * std::sqrt(base));
}

double tabled_density(const AngleTable& table, double cosine) {
    const std::vector<double>& degrees = table.degrees;
    const double angle = std::acos(cosine) * 180 / std::numbers::pi;
    const std::size_t upper =
        std::lower_bound(degrees.begin() + 1, degrees.end() - 1, angle) - degrees.begin();
    return std::lerp(table.values[upper - 1], table.values[upper],
                     (angle - degrees[upper - 1]) / (degrees[upper] - degrees[upper - 1]));
}

/// The matrix by the cosine, and the bins that resolve it.
struct Density {
    std::function<ScatteringMatrix(double)> at;
    double bins;
};

Density density_of(const PhaseFunction& phase) {
    if (const auto* spheres = std::get_if<Spheres>(&phase)) {
        // A sphere has about `size` lobes.
        return {[series = MieSeries(spheres->size, spheres->relative_n)](double cosine) {
                    return series.at(cosine);
                },
                32 * spheres->size};
    }
    if (const auto* terms = std::get_if<TwoTerms>(&phase)) {
        return {[terms](double cosine) {
                    return ScatteringMatrix{std::lerp(henyey_greenstein_density(terms->second_g, cosine),
                                                      henyey_greenstein_density(terms->first_g, cosine),
                                                      terms->share)};
                },
                64 / (1 - std::max(std::abs(terms->first_g), std::abs(terms->second_g)))};
    }
    return {[&phase](double cosine) {
                return ScatteringMatrix{tabled_density(std::get<AngleTable>(phase), cosine)};
            },
            16'384};
}

}  // namespace

PhaseBins::PhaseBins(const PhaseFunction& phase) {
    const Density density = density_of(phase);
    parts.resize(static_cast<std::size_t>(std::max(density.bins, 1024.0)));
    // This cubic makes the bins nearly even in angle, and rounds alike on every host.
    for (std::size_t bin = 0; bin <= parts.size(); ++bin) {
        const double share = static_cast<double>(bin) / static_cast<double>(parts.size());
        versines.push_back(2 * share * share * (3 - 2 * share));
    }
    parallel_for(parts.size(), 2048, [&](std::size_t begin, std::size_t end) {
        for (std::size_t bin = begin; bin < end; ++bin) {
            // Gauss's rule of two points.
            const double width = versines[bin + 1] - versines[bin];
            const double middle = 1 - (versines[bin] + width / 2);
            const ScatteringMatrix a = density.at(middle - width / 2 * std::numbers::inv_sqrt3);
            const ScatteringMatrix b = density.at(middle + width / 2 * std::numbers::inv_sqrt3);
            parts[bin] = {width * (a.s11 + b.s11), width * (a.s12 + b.s12), width * (a.s33 + b.s33),
                          width * (a.s34 + b.s34)};
        }
    });
    double total = 0;
    for (const ScatteringMatrix& part : parts) {
        total += part.s11;
    }
    for (ScatteringMatrix& part : parts) {
        part = {part.s11 / total, part.s12 / total, part.s33 / total, part.s34 / total};
    }
}

double mean_cosine(const PhaseFunction& phase) {
    if (const auto* spheres = std::get_if<Spheres>(&phase)) {
        return MieSeries(spheres->size, spheres->relative_n).mean_cosine();
    }
    if (const auto* terms = std::get_if<TwoTerms>(&phase)) {
        return std::lerp(terms->second_g, terms->first_g, terms->share);
    }
    const PhaseBins bins(phase);
    double mean = 0;
    for (std::size_t bin = 0; bin < bins.parts.size(); ++bin) {
        mean += bins.parts[bin].s11 * (1 - (bins.versines[bin] + bins.versines[bin + 1]) / 2);
    }
    return mean;
}

}  // namespace mcsim
