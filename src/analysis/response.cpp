#include "analysis/response.hpp"

#include <algorithm>
#include <map>

namespace mcsim {
namespace {

Response as_table(const Response& response) {
    Response table = response;
    for (int i = -256; response.width > 0 && i <= 256; ++i) {
        const double widths = i / 64.0;
        table.times.push_back(widths * response.width);
        table.values.push_back(std::exp2(-4 * widths * widths));
    }
    return table;
}

}  // namespace

// A delay between two whole numbers of bins is shared between them along a straight line. So within one bin
// the integrand is a product of two straight lines, and Simpson's rule is exact.
Blur::Blur(const Response& response, double bin_width, std::size_t bins) {
    const Response table = as_table(response);
    const auto reach = static_cast<double>(bins);
    std::map<std::int64_t, double> shares;
    double area = 0;
    for (std::size_t i = 1; i < table.times.size(); ++i) {
        const double first = table.times[i - 1] / bin_width;
        const double last = table.times[i] / bin_width;
        area += (last - first) * (table.values[i - 1] + table.values[i]) / 2;
        const auto end = static_cast<std::int64_t>(std::ceil(std::clamp(last, -reach, reach)));
        for (auto bin = static_cast<std::int64_t>(std::floor(std::clamp(first, -reach, reach))); bin < end;
             ++bin) {
            const double from = std::max(first, static_cast<double>(bin));
            const double to = std::min(last, static_cast<double>(bin + 1));
            for (const auto& [at, sixths] : {std::pair(from, 1), {(from + to) / 2, 4}, {to, 1}}) {
                const double light =
                    std::lerp(table.values[i - 1], table.values[i], (at - first) / (last - first)) *
                    (to - from) * sixths / 6;
                shares[bin] += light * (static_cast<double>(bin + 1) - at);
                shares[bin + 1] += light * (at - static_cast<double>(bin));
            }
        }
    }
    for (const auto& [move, share] : shares) {
        moves_.emplace_back(move, share / area);
    }
}

std::vector<Batches> Blur::applied_to(const std::vector<Batches>& curve) const {
    std::vector<Batches> blurred(curve.size());
    for (const auto& [move, share] : moves_) {
        for (std::int64_t to = std::max<std::int64_t>(move, 0);
             to < std::ssize(curve) + std::min<std::int64_t>(move, 0); ++to) {
            for (std::size_t batch = 0; batch < counter_batches; ++batch) {
                blurred[to][batch] += share * curve[to - move][batch];
            }
        }
    }
    return blurred;
}

}  // namespace mcsim
