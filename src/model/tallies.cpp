#include "model/tallies.hpp"

#include <algorithm>
#include <tuple>

namespace mcsim {

Tallies::Tallies(const Scene& scene)
    : layout(scene),
      max_records(scene.recording.max_records),
      volume(layout.volume_sheets() * layout.grid.cells, layout.batches),
      counters(layout.counters(), counter_batches),
      sensitivity(layout.sensitivity_sheets() * layout.grid.cells, 1),
      records{.media = layout.path_columns} {}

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
    if (records.photons.empty() && more.photons.size() <= max_records) {
        records = std::move(more);
        return;
    }
    const auto earlier = [](const DetectedPhoton& a, const DetectedPhoton& b) {
        return std::tie(a.number, a.seed) < std::tie(b.number, b.seed);
    };
    if (more.photons.empty()) {
        return;
    }
    // Only the records after the first newcomer move.
    const std::size_t media = records.media;
    const auto kept =
        std::ranges::lower_bound(records.photons, more.photons[0], earlier) - records.photons.begin();
    const PhotonRecords tail{media,
                             {records.photons.begin() + kept, records.photons.end()},
                             {records.visits.begin() + kept * media, records.visits.end()}};
    records.photons.resize(kept);
    records.visits.resize(kept * media);
    for (std::size_t i = 0, j = 0;
         i + j < tail.photons.size() + more.photons.size() && kept + i + j < max_records;) {
        const bool from_tail = j == more.photons.size() ||
                               (i < tail.photons.size() && earlier(tail.photons[i], more.photons[j]));
        const PhotonRecords& from = from_tail ? tail : more;
        const std::size_t row = from_tail ? i++ : j++;
        records.photons.push_back(from.photons[row]);
        const auto visits = from.visits.begin() + row * media;
        records.visits.insert(records.visits.end(), visits, visits + media);
    }
}

bool Tallies::has_room_for(std::uint64_t number) const {
    return records.photons.size() < max_records ||
           (max_records > 0 && number < records.photons.back().number);
}

std::uint64_t Tallies::photons() const {
    std::uint64_t count = 0;
    for (const auto& [seed, numbers] : done) {
        count += numbers.size();
    }
    return count;
}

}  // namespace mcsim
