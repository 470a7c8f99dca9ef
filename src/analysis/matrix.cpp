#include "analysis/matrix.hpp"

#include <numeric>

#include "analysis/sensitivities.hpp"
#include "base/platform/system.hpp"

namespace mcsim {
namespace {

/// Sorts them, and adds up those of one bin and label.
void join_equal(std::vector<MapEntry>& entries) {
    const auto key = [](const MapEntry& entry) { return std::pair(entry.bin, entry.label); };
    if (!std::ranges::is_sorted(entries, {}, key)) {
        std::ranges::stable_sort(entries, {}, key);
    }
    std::size_t count = 0;
    for (const MapEntry& entry : entries) {
        if (count > 0 && key(entries[count - 1]) == key(entry)) {
            entries[count - 1].value += entry.value;
            entries[count - 1].of_mus += entry.of_mus;
        } else {
            entries[count++] = entry;
        }
    }
    entries.resize(count);
}

/// The lit portions of tissue, by rising bin, summed over the gates from `sheet` on. `further(entry, cell)`
/// may add to each.
template <class Further>
std::vector<MapEntry> entries_of(const TallyView& view, const TileSums& sums, std::size_t sheet,
                                 const Further& further) {
    std::vector<std::vector<MapEntry>> layers(view.scene.tally_size()[2]);
    view.for_each_layer(1, [&](std::size_t /*sheet*/, std::size_t z) {
        for (std::size_t gate = sheet; gate < sheet + view.layout.gates; ++gate) {
            view.visit_layer(sums, gate, z, [&](const Bin& bin) {
                for (const Portion& portion : bin.portions) {
                    const std::size_t cell = gate * view.layout.sheet_cells + portion.cell;
                    if (const Sum sum = portion.label != 0 ? sums.total(cell) : 0; sum > 0) {
                        layers[z].push_back({static_cast<std::uint32_t>(bin.index), portion.label,
                                             static_cast<float>(to_double(sum))});
                        further(layers[z].back(), cell);
                    }
                }
            });
        }
        if (view.layout.gates > 1) {
            join_equal(layers[z]);
        }
    });
    std::vector<MapEntry> entries;
    entries.reserve(std::transform_reduce(layers.begin(), layers.end(), std::size_t{0}, std::plus(),
                                          [](const auto& layer) { return layer.size(); }));
    for (const std::vector<MapEntry>& layer : layers) {
        entries.insert(entries.end(), layer.begin(), layer.end());
    }
    return entries;
}

std::vector<MatrixRow> product_rows(const TallyView& view,
                                    const std::vector<std::shared_future<Zeroed<float>>>& returning,
                                    const MatrixSettings& settings) {
    const std::vector entries = entries_of(view, view.tallies.volume, 0, [](MapEntry&, std::size_t) {});
    std::ranges::for_each(returning, [](const auto& light) { light.wait(); });
    std::vector<MatrixRow> rows(returning.size());
    parallel_for(rows.size(), 1, [&](std::size_t i, std::size_t /*end*/) {
        const auto product = [light = returning[i].get().data()](const MapEntry& entry) {
            return entry.value * light[entry.bin];
        };
        const auto scales = [&](std::span<const double> sums) {
            return product_scales(sums, Signal(view, 0, i).partial_paths, view.scene.media);
        };
        rows[i] = cut_row(entries, product, view.scene.media.size(), scales, settings);
    });
    return rows;
}

std::vector<MatrixRow> exact_rows(const TallyView& view, const MatrixSettings& settings) {
    const Scene& scene = view.scene;
    const TileSums& sums = view.tallies.sensitivity;
    const std::size_t to_mus = view.layout.sensitivity_sheet(1, 0, 0, 0) * view.layout.sheet_cells;
    const auto scatters = [&](const MapEntry& entry) {
        return scene.bins ? !scene.volume->optics.empty() || scene.media[entry.label].mus >= least_mus
                          : !is_clear(scene, entry.bin, entry.label);
    };
    // As in /jacobian/mus. It is 0 in a clear medium, where the sums say nothing.
    const auto add_mus = [&](MapEntry& entry, std::size_t cell) {
        if (settings.with_mus && scatters(entry)) {
            entry.of_mus = static_cast<float>(to_double(sums.total(to_mus + cell) - sums.total(cell)));
        }
    };
    std::vector<MatrixRow> rows;
    for (std::size_t receiver = 0; receiver < view.layout.receivers; ++receiver) {
        const std::vector entries =
            entries_of(view, sums, view.layout.sensitivity_sheet(0, 0, receiver, 0), add_mus);
        const double scale = moment_scale(view, 0) / std::max(weight_in_window(view, 0, receiver), sum_unit);
        const auto scales = [&](std::span<const double> totals) { return std::vector(totals.size(), scale); };
        rows.push_back(cut_row(entries, std::mem_fn(&MapEntry::value), scene.media.size(), scales, settings));
    }
    return rows;
}

std::size_t columns_of(const Scene& scene) {
    const std::vector<Vec3>& vertices = scene.channels->matrix.vertices;
    return vertices.empty() ? scene.tally_bins() : vertices.size();
}

}  // namespace

SensitivityMatrix::SensitivityMatrix(const Scene& scene, StageReader read)
    : scene_(scene), channels_(*scene.channels), read_(std::move(read)) {
    if (!channels_.matrix.vertices.empty()) {
        tree_.emplace(channels_.matrix.vertices);
        nearest_vertices_.resize(scene.tally_bins());
    }
}

Zeroed<float> SensitivityMatrix::returning_light(std::size_t index) {
    const std::shared_ptr tallies = read_(index);
    const TallyView view(scene_.at_stage(index), *tallies);
    if (tallies->photons() == 0) {
        lacks_returning_light_ = true;
    }
    Zeroed<float> fluence(scene_.tally_bins());
    view.for_each_layer(1, [&](std::size_t sheet, std::size_t z) {
        view.visit_layer(tallies->volume, sheet, z, [&](const Bin& bin) {
            if (const double value = view.per_unit_voxel(Quantity::fluence, sheet, bin); value > 0) {
                fluence[bin.index] = static_cast<float>(value);
            }
        });
    });
    return fluence;
}

void SensitivityMatrix::start(std::size_t index) {
    const Stage stage = scene_.stage(index);
    std::vector<ReturningLight> returning;
    for (const std::uint32_t channel : channels_.sources[stage.member].channels) {
        if (channels_.matrix.method == MapMethod::product) {
            const std::size_t member = Channels::find(channels_.detectors, channels_.pairs[channel].detector);
            const std::size_t reversed = scene_.index_of({stage.wavelength, member, true});
            if (!returning_.contains(reversed)) {
                returning_[reversed] =
                    std::async(std::launch::async, &SensitivityMatrix::returning_light, this, reversed);
            }
            returning.push_back(returning_[reversed]);
            if (channel == channels_.detectors[member].channels.back()) {
                returning_.erase(reversed);
            }
        }
    }
    started_.push_back(std::async(std::launch::async, [this, index, returning] {
        const std::shared_ptr tallies = read_(index);
        const TallyView view(scene_.at_stage(index), *tallies);
        return returning.empty() ? exact_rows(view, channels_.matrix)
                                 : product_rows(view, returning, channels_.matrix);
    }));
}

void SensitivityMatrix::gather_columns(MatrixRow& row) {
    for (MapEntry& entry : row.entries) {
        entry.label = 0;
        if (tree_) {
            const std::atomic_ref nearest(nearest_vertices_[entry.bin]);
            if (nearest == 0) {
                nearest = 1 + tree_->nearest(scene_.grid.position(
                                  to_vec3(scene_.volume->coordinates(entry.bin)) + Vec3{0.5, 0.5, 0.5}));
            }
            entry.bin = nearest - 1;
        }
    }
    join_equal(row.entries);
}

void SensitivityMatrix::add_source(std::size_t index, ArrayBuilder& arrays) {
    const std::size_t at_once = std::clamp<std::size_t>(usable_cores() / 4, 1, 4);
    for (; next_to_start_ < scene_.stages() && started_.size() < at_once; ++next_to_start_) {
        if (!scene_.stage(next_to_start_).is_reversed) {
            start(next_to_start_);
        }
    }
    const Stage stage = scene_.stage(index);
    std::vector rows = started_.front().get();
    started_.pop_front();
    const auto total = arrays.whole("sensitivity/total", "mm", arrays.over_bins({}));
    for (const MatrixRow& row : rows) {
        for (const MapEntry& entry : row.entries) {
            total[entry.bin] += entry.value / static_cast<float>(scene_.wavelengths());
        }
    }
    parallel_for(rows.size(), 1, [&](std::size_t i, std::size_t /*end*/) { gather_columns(rows[i]); });
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::size_t number =
            stage.wavelength * channels_.pairs.size() + channels_.sources[stage.member].channels[i];
        arrays.by_channel("sensitivity/cut", "mm", {})[number] = rows[i].cut;
        largest_cut_ = rows[i].cut > 0 ? std::max(largest_cut_, rows[i].cut / (rows[i].cut + rows[i].kept))
                                       : largest_cut_;
        waiting_[number] = std::move(rows[i]);
    }
    write_ready_rows(arrays);
}

void SensitivityMatrix::write_ready_rows(ArrayBuilder& arrays) {
    const auto first = static_cast<std::size_t>(row_starts_.back());
    std::vector<MatrixRow> ready;
    while (auto next = waiting_.extract(row_starts_.size() - 1)) {
        row_starts_.push_back(row_starts_.back() +
                              std::ssize(ready.emplace_back(std::move(next.mapped())).entries));
    }
    const auto write = [&](const std::string& group, float MapEntry::*value) {
        const Rows rows{first, row_starts_.back() - first};
        const auto data = arrays.appended<float>(group + "/data", "mm", "entry", rows);
        const auto indices = arrays.appended<std::int32_t>(group + "/indices", "1", "entry", rows);
        parallel_for(ready.size(), 1, [&](std::size_t i, std::size_t /*end*/) {
            const std::size_t start = row_starts_[row_starts_.size() - 1 - ready.size() + i] - first;
            std::ranges::transform(ready[i].entries, data.subspan(start).begin(), value);
            std::ranges::transform(ready[i].entries, indices.subspan(start).begin(), &MapEntry::bin);
        });
    };
    write("sensitivity/mua", &MapEntry::value);
    if (channels_.matrix.with_mus) {
        write("sensitivity/mus", &MapEntry::of_mus);
    }
}

void SensitivityMatrix::finish(ArrayBuilder& arrays, Summary& summary) {
    const Axes axes{{"row_start", row_starts_.size()}};
    std::ranges::copy(row_starts_, arrays.whole<std::int64_t>("sensitivity/mua/indptr", "1", axes).begin());
    if (channels_.matrix.with_mus) {
        std::ranges::copy(row_starts_,
                          arrays.whole<std::int64_t>("sensitivity/mus/indptr", "1", axes).begin());
    }
    std::ranges::copy(std::array{row_starts_.size() - 1, columns_of(scene_)},
                      arrays.whole<std::int64_t>("sensitivity/shape", "1", {{"matrix_axis", 2}}).begin());
    summary.matrix_values = row_starts_.back();
    summary.largest_cut = largest_cut_;
    if (lacks_returning_light_) {
        summary.warnings.insert(
            "some rows of the sensitivity matrix are empty, since their detectors' light has not run yet");
    }
}

}  // namespace mcsim
