#include "model/run_record.hpp"

#include <algorithm>

namespace mcsim {

double DeviceRecord::busy_seconds() const {
    double seconds = 0;
    for (const Activity& activity : activities) {
        seconds += activity.kind == Activity::Kind::kernel ? activity.end - activity.start : 0;
    }
    return seconds;
}

double RunRecord::overlap() const {
    double busy = 0;
    for (const DeviceRecord& device : devices) {
        busy += device.busy_seconds();
    }
    return transport_seconds > 0 ? busy / transport_seconds : 0;
}

bool RunRecord::took_turns() const {
    double spans = 0;
    double first = 1e300;
    double last = -1e300;
    for (const DeviceRecord& device : devices) {
        const auto is_kernel = [](const Activity& activity) {
            return activity.kind == Activity::Kind::kernel;
        };
        const auto& all = device.activities;
        if (device.photons > 0 && std::ranges::any_of(all, is_kernel)) {
            const double start = std::ranges::find_if(all, is_kernel)->start;
            const double end = std::find_if(all.rbegin(), all.rend(), is_kernel)->end;
            spans += end - start;
            first = std::min(first, start);
            last = std::max(last, end);
        }
    }
    // Shorter runs are mostly launch overhead, and say nothing.
    return transport_seconds > 0.05 && spans > 1.4 * (last - first) && overlap() < 1.1;
}

}  // namespace mcsim
