#include "tally/tallies.hpp"

namespace mcsim {

Tallies::Tallies(const Scene& scene)
    : layout(scene),
      max_records(scene.recording.max_records),
      volume(layout.volume_sheets() * layout.sheet_cells, layout.batches),
      counters(layout.counters(), counter_batches),
      sensitivity(layout.sensitivity_sheets() * layout.sheet_cells, 1) {}

void Tallies::add(Tallies other) {
    for (const auto& [seed, numbers] : other.done) {
        done[seed].add(numbers);
    }
    volume.add(std::move(other.volume));
    counters.add(std::move(other.counters));
    sensitivity.add(std::move(other.sensitivity));
    add_records(std::move(other.records));
}

void Tallies::add_records(PhotonRecords more) {
    records.add(std::move(more), max_records);
}

bool Tallies::has_room_for(std::uint64_t number) const {
    return max_records > 0 && !(records.first_left_out && number > records.first_left_out->first);
}

std::uint64_t Tallies::photons() const {
    std::uint64_t count = 0;
    for (const auto& [seed, numbers] : done) {
        count += numbers.size();
    }
    return count;
}

}  // namespace mcsim
