#include "tally/records.hpp"

#include <algorithm>
#include <tuple>

namespace mcsim {

MediumVisit PhotonRecords::visit(std::size_t row, std::uint32_t label) const {
    const auto found = std::ranges::lower_bound(labels, label);
    return found != labels.end() && *found == label ? visits[row * labels.size() + (found - labels.begin())]
                                                    : MediumVisit();
}

bool comes_before(const DetectedPhoton& a, const DetectedPhoton& b) {
    return std::tie(a.number, a.seed, a.time, a.weight, a.position, a.direction) <
           std::tie(b.number, b.seed, b.time, b.weight, b.position, b.direction);
}

void PhotonRecords::add(PhotonRecords more, std::uint64_t most) {
    leave_out_from(more.first_left_out);
    more.leave_out_from(first_left_out);
    if (photons.empty()) {
        *this = std::move(more);
    } else if (!more.photons.empty()) {
        merge(more, most + 1);
    }
    if (photons.size() > most) {
        leave_out_from(photons[most].family());
    }
}

void PhotonRecords::leave_out_from(std::optional<DetectedPhoton::Family> family) {
    if (family && !(first_left_out && *first_left_out <= *family)) {
        first_left_out = family;
        photons.erase(std::ranges::lower_bound(photons, *family, {}, &DetectedPhoton::family), photons.end());
        visits.resize(photons.size() * labels.size());
        stokes.resize(std::min(stokes.size(), photons.size()));
    }
}

void PhotonRecords::merge(const PhotonRecords& more, std::uint64_t most) {
    labels = more.labels;
    const std::size_t media = labels.size();
    // Only the records after the first newcomer move.
    const auto kept = std::ranges::lower_bound(photons, more.photons[0], comes_before) - photons.begin();
    const PhotonRecords tail{labels,
                             {photons.begin() + kept, photons.end()},
                             {visits.begin() + kept * media, visits.end()},
                             {},
                             {stokes.begin() + std::min(kept, std::ssize(stokes)), stokes.end()}};
    stokes.resize(stokes.size() - tail.stokes.size());
    photons.resize(kept);
    visits.resize(kept * media);
    for (std::size_t i = 0, j = 0;
         i + j < tail.photons.size() + more.photons.size() && kept + i + j < most;) {
        const bool from_tail = j == more.photons.size() ||
                               (i < tail.photons.size() && comes_before(tail.photons[i], more.photons[j]));
        const PhotonRecords& from = from_tail ? tail : more;
        const std::size_t row = from_tail ? i++ : j++;
        photons.push_back(from.photons[row]);
        const auto first = from.visits.begin() + row * media;
        visits.insert(visits.end(), first, first + media);
        if (!from.stokes.empty()) {
            stokes.push_back(from.stokes[row]);
        }
    }
}

}  // namespace mcsim
