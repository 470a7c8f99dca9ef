#include "engine/record_keeper.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace mcsim {
namespace {

struct Row {
    std::uint64_t number;  ///< of its photon
    std::size_t place;     ///< among the rows of the launch
};

/// The rows of one launch, and which of them are wanted.
struct Haul {
    std::shared_ptr<const KernelScene> scene;
    std::vector<Row> wanted;
    Zeroed<kernel::Hit> hits;
    Zeroed<kernel::Visit> visits;
    Zeroed<StokesNumbers> stokes;
};

DetectedPhoton detected_photon(const KernelScene& packed, std::uint64_t number, const kernel::Hit& hit) {
    const Scene& scene = packed.scene;
    const KernelLight& light = packed.light;
    const bool signed_pattern = light.pattern_scales.size() == 1;
    const double scale =
        light.weight_scale * (signed_pattern ? light.tables[light.params.pixel_factors + hit.pixel] : 1);
    return {.number = number,
            .seed = scene.seed,
            .detector = scene.receiver_number(hit.receiver),
            .source = scene.source_number(hit.source),
            .pixel = hit.pixel,
            .launch_weight = static_cast<float>(hit.launch_weight * scale),
            .weight = static_cast<float>(hit.weight * scale),
            .time = static_cast<float>(scene.grid.seconds(hit.time)),
            .position = kernel::to_array(hit.position),
            .direction = kernel::to_array(hit.direction)};
}

PhotonRecords records_of(Haul haul) {
    std::vector<Row>& rows = haul.wanted;
    std::ranges::sort(rows, {}, &Row::number);
    std::vector<std::size_t> family_starts;
    for (std::size_t i = 0; i <= rows.size(); ++i) {
        if (i == 0 || i == rows.size() || rows[i].number != rows[i - 1].number) {
            family_starts.push_back(i);
        }
    }
    PhotonRecords records{.labels = haul.scene->grid->column_labels};
    const std::size_t media = records.labels.size();
    grow(records.photons, rows.size());
    grow(records.visits, rows.size() * media);
    records.stokes.resize(haul.stokes.empty() ? 0 : rows.size());
    const auto record_of = [&](const Row& row) {
        return detected_photon(*haul.scene, row.number, haul.hits[row.place]);
    };
    parallel_for(family_starts.size() - 1, 1024, [&](std::size_t first, std::size_t end) {
        for (std::size_t family = first; family < end; ++family) {
            const std::size_t start = family_starts[family];
            std::ranges::sort(std::span(rows).subspan(start, family_starts[family + 1] - start), comes_before,
                              record_of);
        }
        for (std::size_t i = family_starts[first]; i < family_starts[end]; ++i) {
            records.photons[i] = record_of(rows[i]);
            if (!haul.stokes.empty()) {
                records.stokes[i] = haul.stokes[rows[i].place];
            }
            for (std::size_t medium = 0; medium < media; ++medium) {
                const kernel::Visit& visit = haul.visits[rows[i].place * media + medium];
                records.visits[i * media + medium] = {visit.path, visit.scatterings, visit.momentum};
            }
        }
    });
    return records;
}

/// Nothing unless the light is polarised.
Zeroed<StokesNumbers> read_stokes(DeviceScene& device, std::size_t count, std::size_t first) {
    return device.read<StokesNumbers>(device.buffers.stokes, device.scene->scene.polarised ? count : 0,
                                      "read Stokes vectors", first);
}

/// Reads only the wanted rows, in stretches, and numbers them anew.
void read_few_rows(DeviceScene& device, Haul& haul) {
    constexpr std::size_t longest_gap = 512;  // rows that take as long as another transfer
    const std::size_t media = haul.scene->grid->column_labels.size();
    std::vector<Row>& rows = haul.wanted;
    for (std::size_t next = 0, end = 1; next < rows.size(); ++end) {
        if (end < rows.size() && rows[end].place - rows[end - 1].place < longest_gap) {
            continue;
        }
        const std::size_t first = rows[next].place;
        const std::size_t count = rows[end - 1].place + 1 - first;
        const auto hits = device.read<kernel::Hit>(device.buffers.hits, count, "read records", first);
        const auto visits = device.read<kernel::Visit>(device.buffers.visits, count * media,
                                                       "read partial paths", first * media);
        const auto stokes = read_stokes(device, count, first);
        for (; next < end; ++next) {
            const std::size_t place = std::exchange(rows[next].place, next) - first;
            haul.hits.push_back(hits[place]);
            if (!stokes.empty()) {
                haul.stokes.push_back(stokes[place]);
            }
            haul.visits.insert(haul.visits.end(), visits.data() + place * media,
                               visits.data() + (place + 1) * media);
        }
    }
}

void wait_for(const std::shared_future<void>& task) {
    if (task.valid()) {
        task.get();
    }
}

}  // namespace

void RecordKeeper::take(DeviceScene& device, std::size_t first, std::size_t rows) {
    if (tallies_.max_records == 0) {
        return;
    }
    const auto& replay = device.scene->scene.replay;
    const auto numbers = device.read<std::uint64_t>(device.buffers.numbers, rows, "read hits", first);
    Haul haul{device.scene};
    if (lowest_.empty()) {
        make_room(haul.wanted, rows);
        make_room(lowest_, rows);
    }
    for (std::size_t place = 0; place < rows; ++place) {
        const std::uint64_t number = replay ? replay->numbers[numbers[place]] : numbers[place];
        if (number <= last_number_) {
            haul.wanted.push_back({number, place});
            lowest_.push_back(number);
        }
    }
    lower_last_number();
    std::erase_if(haul.wanted, [&](const Row& row) { return row.number > last_number_; });
    if (haul.wanted.empty()) {
        return;
    }
    const std::size_t needed = haul.wanted.back().place + 1;
    // Once the list is full, only the late copies of some large families are wanted.
    if (haul.wanted.size() < needed / 16) {
        read_few_rows(device, haul);
    } else {
        haul.hits = device.read<kernel::Hit>(device.buffers.hits, needed, "read records");
        haul.visits = device.read<kernel::Visit>(
            device.buffers.visits, needed * device.scene->grid->column_labels.size(), "read partial paths");
        haul.stokes = read_stokes(device, needed, 0);
        wait_for(earlier_task_);  // so that at most two large hauls are in memory
        earlier_task_ = last_task_;
    }

    // Beside a CPU device no core is free, and another thread would only take memory.
    const std::launch policy = device.lockstep ? std::launch::async : std::launch::deferred;
    last_task_ = std::async(policy, [this, haul = std::move(haul), before = last_task_]() mutable {
        const std::shared_future<void> turn = std::move(before);
        PhotonRecords records = records_of(std::move(haul));
        wait_for(turn);
        queue_.add(std::move(records), tallies_);
    });
}

// One hit more than there is room for tells the first family that is left out. A bound that is a little too
// high does no harm, so it is not renewed for a few newcomers.
void RecordKeeper::lower_last_number() {
    const std::uint64_t most = tallies_.max_records;
    if (lowest_.size() > most && (last_number_ == UINT64_MAX || lowest_.size() - most > most / 8)) {
        const auto last = lowest_.begin() + static_cast<std::ptrdiff_t>(most);
        std::ranges::nth_element(lowest_, last);
        last_number_ = *last;
        lowest_.resize(most + 1);
    }
}

void RecordKeeper::flush() {
    lowest_ = {};
    last_number_ = UINT64_MAX;
    earlier_task_ = {};
    wait_for(std::exchange(last_task_, {}));
    queue_.flush(tallies_);
}

}  // namespace mcsim
