#include "engine/record_keeper.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace mcsim {
namespace {

struct Row {
    std::uint64_t number;  ///< of its photon
    std::size_t place;     ///< among the rows of the launch, and then among those read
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

/// The stretches of a launch's rows that hold those wanted, which are then numbered along them.
std::vector<Range> stretches_of(std::vector<Row>& rows) {
    constexpr std::size_t longest_gap = 512;  // rows that take as long as another transfer
    std::vector<Range> stretches;
    std::size_t before = 0;  // the last stretch
    for (Row& row : rows) {
        if (stretches.empty() || row.place >= stretches.back().end + longest_gap) {
            before += stretches.empty() ? 0 : stretches.back().size();
            stretches.push_back({row.place, row.place});
        }
        stretches.back().end = row.place + 1;
        row.place = before + (row.place - stretches.back().first);
    }
    return stretches;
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
    auto numbers = device.read<std::uint64_t>(device.buffers.numbers, rows, "read hits", first);
    if (const auto& replay = device.scene->scene.replay) {
        std::ranges::transform(numbers, numbers.begin(),
                               [&](std::uint64_t place) { return replay->numbers[place]; });
    }
    Haul haul{device.scene};
    // Hits come nearly in order, so those that first fill the records give a good bound.
    if (last_number_ == UINT64_MAX && lowest_.size() + rows > tallies_.max_records) {
        const std::size_t filling = tallies_.max_records + 1 - lowest_.size();
        last_number_ = std::ranges::max(std::span(numbers).first(filling));
        for (const std::uint64_t number : lowest_) {
            last_number_ = std::max(last_number_, number);
        }
        make_room(haul.wanted, rows);
        make_room(lowest_, lowest_.size() + rows);
    }
    for (std::size_t place = 0; place < rows; ++place) {
        if (numbers[place] <= last_number_) {
            haul.wanted.push_back({numbers[place], place});
            lowest_.push_back(numbers[place]);
        }
    }
    lower_last_number();
    std::erase_if(haul.wanted, [&](const Row& row) { return row.number > last_number_; });
    if (haul.wanted.empty()) {
        return;
    }
    const std::vector<Range> stretches = stretches_of(haul.wanted);
    const std::size_t media = device.scene->grid->column_labels.size();
    haul.hits = device.read<kernel::Hit>(device.buffers.hits, stretches, 1, "read records");
    haul.visits = device.read<kernel::Visit>(device.buffers.visits, stretches, media, "read partial paths");
    haul.stokes = device.read<StokesNumbers>(device.buffers.stokes, stretches,
                                             device.scene->scene.polarised ? 1 : 0, "read Stokes vectors");
    // At most two large hauls are in memory, and deferred tasks do not pile up.
    if (!device.lockstep || haul.hits.size() > device.plan.hit_rows / 64) {
        wait_for(earlier_task_);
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
    if (lowest_.size() > most && lowest_.size() - most > most / 6) {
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
