#pragma once

#include <algorithm>
#include <future>

#include "engine/device_scene.hpp"
#include "engine/record_queue.hpp"

namespace mcsim {

/// Makes records of the rows that a detail pass left on the device, for the lowest photon numbers. Only the
/// choice of rows and their transfer hold up a GPU: another thread sorts, converts and merges them.
class RecordKeeper {
public:
    /// The records of `tallies` must be left alone until `flush`.
    explicit RecordKeeper(Tallies& tallies) : tallies_(tallies) {}

    /// No photon from this number up can be kept any more.
    std::uint64_t limit() const {
        return tallies_.max_records == 0 ? 0 : std::min(last_number_, UINT64_MAX - 1) + 1;
    }

    /// After a detail pass over `rows` hits of the device's list, from `first` on.
    void take(DeviceScene& device, std::size_t first, std::size_t rows);
    /// Waits until the tallies have all that was taken, and starts afresh.
    void flush();

private:
    void lower_last_number();

    Tallies& tallies_;
    RecordQueue queue_;
    std::vector<std::uint64_t> lowest_;       ///< the photon numbers of the hits that may be kept
    std::uint64_t last_number_ = UINT64_MAX;  ///< no higher one can be
    /// Each task ends after the one before. They come last, so that they end before the queue goes.
    std::shared_future<void> earlier_task_, last_task_;
};

}  // namespace mcsim
