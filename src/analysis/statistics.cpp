#include "analysis/statistics.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace mcsim {

void refuse_non_finite(double value) {
    throw RunError(concat("a result of ", value, " is not finite in single precision, so nothing was saved; ",
                          "check the voxel size, the gate width and the launch weight"));
}

Denominator::Denominator(const Batches& sums, std::uint32_t count) : count_(count) {
    for (std::size_t batch = 0; batch < sums.size(); ++batch) {
        sums_[batch % count] += sums[batch];
        total_ += sums[batch];
    }
    const auto filled =
        static_cast<double>(std::ranges::count_if(sums_, [](double sum) { return sum != 0; }));
    inverse_ = total_ != 0 ? 1 / total_ : 0;
    correction_ = filled > 1 ? filled / (filled - 1) : 0;
}

}  // namespace mcsim
