#include "kernel/tables.hpp"

#include <numeric>

#include "kernel/host_physics.hpp"

namespace mcsim {

void append_bounds(std::span<const double> amounts, std::vector<float>& tables) {
    const double total = std::accumulate(amounts.begin(), amounts.end(), 0.0);
    double before = 0;
    for (const double amount : amounts) {
        tables.push_back(
            kernel::as_float(static_cast<kernel::uint>(std::round(before / total * WHOLE_SHARE))));
        before += amount;
    }
}

void append_phase_table(const PhaseFunction& phase, std::vector<float>& tables) {
    const PhaseBins bins(phase);
    const auto count = static_cast<kernel::uint>(bins.parts.size());
    std::vector<double> shares(count);
    std::ranges::transform(bins.parts, shares.begin(), &ScatteringMatrix::s11);
    std::vector<float> bounds;
    append_bounds(shares, bounds);
    bounds.push_back(kernel::as_float(WHOLE_SHARE));

    for (kernel::uint part = 0; part <= PHASE_SHORTCUTS; ++part) {
        tables.push_back(kernel::as_float(
            kernel::place_among(bounds.data(), 0, count - 1, part * (WHOLE_SHARE / PHASE_SHORTCUTS))));
    }
    tables.push_back(kernel::as_float(count));
    tables.insert(tables.end(), bounds.begin(), bounds.end());
    for (kernel::uint bin = 0; bin <= count; ++bin) {
        const ScatteringMatrix& part = bins.parts[std::min(bin, count - 1)];
        tables.push_back(static_cast<float>(bins.versines[bin]));
        for (const double element : {part.s12, part.s33, part.s34}) {
            tables.push_back(part.s11 > 0 ? static_cast<float>(element / part.s11) : 0);
        }
    }
}

}  // namespace mcsim
