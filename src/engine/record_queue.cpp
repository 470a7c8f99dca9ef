#include "engine/record_queue.hpp"

namespace mcsim {

void RecordQueue::add(PhotonRecords more, Tallies& tallies) {
    waiting_.push_back(std::move(more));
    while (!waiting_.empty()) {
        const PhotonRecords& before = waiting_.size() > 1 ? waiting_[waiting_.size() - 2] : tallies.records;
        if (2 * waiting_.back().photons.size() < before.photons.size()) {
            return;
        }
        merge_last(tallies);
    }
}

void RecordQueue::flush(Tallies& tallies) {
    while (!waiting_.empty()) {
        merge_last(tallies);
    }
}

void RecordQueue::merge_last(Tallies& tallies) {
    PhotonRecords last = std::move(waiting_.back());
    waiting_.pop_back();
    (waiting_.empty() ? tallies.records : waiting_.back()).add(std::move(last), tallies.max_records);
}

}  // namespace mcsim
