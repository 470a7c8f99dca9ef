#include "analysis/matrix.hpp"

#include <atomic>
#include <numeric>

#include "analysis/sensitivities.hpp"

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

Zeroed<float> SensitivityMatrix::returning_light(const Stage& reversed) {
    const std::shared_ptr tallies = read_(scene_.index_of(reversed));
    const TallyView view(scene_.at_stage(scene_.index_of(reversed)), *tallies);
    lacks_returning_light_ = lacks_returning_light_ || tallies->photons() == 0;
    Zeroed<float> fluence(scene_.tally_bins());
    view.for_each_layer(1, [&](std::size_t sheet, std::size_t z) {
        view.visit_layer(tallies->volume, sheet, z, [&](const Bin& bin) {
            fluence[bin.index] = static_cast<float>(view.per_unit_voxel(Quantity::fluence, sheet, bin));
        });
    });
    return fluence;
}

std::vector<MatrixRow> SensitivityMatrix::product_rows(const TallyView& view, const Stage& stage,
                                                       const std::vector<Signal>& signals) {
    std::vector<const Zeroed<float>*> returning;
    for (const std::uint32_t channel : channels_.sources[stage.member].channels) {
        const std::size_t member = Channels::find(channels_.detectors, channels_.pairs[channel].detector);
        if (!returning_.contains(member)) {
            returning_[member] = returning_light({stage.wavelength, member, true});
        }
        returning.push_back(&returning_[member]);
    }
    const std::vector entries = entries_of(view, view.tallies.volume, 0, [](MapEntry&, std::size_t) {});
    std::vector<MatrixRow> rows(signals.size());
    parallel_for(rows.size(), 1, [&](std::size_t i, std::size_t /*end*/) {
        const auto product = [light = returning[i]->data()](const MapEntry& entry) {
            return entry.value * light[entry.bin];
        };
        rows[i] = cut_row(entries, product, signals[i].partial_paths, channels_.matrix);
    });
    std::erase_if(returning_, [&](const auto& held) {
        return channels_.pairs[channels_.detectors[held.first].channels.back()].source <=
               channels_.sources[stage.member].place;
    });
    return rows;
}

std::vector<MatrixRow> SensitivityMatrix::exact_rows(const TallyView& view,
                                                     const std::vector<Signal>& signals) const {
    const TileSums& sums = view.tallies.sensitivity;
    const std::size_t to_mus = view.layout.sensitivity_sheet(1, 0, 0, 0) * view.layout.sheet_cells;
    // As in /jacobian/mus. It is 0 in a clear medium, where the sums say nothing.
    const auto add_mus = [&](MapEntry& entry, std::size_t cell) {
        if (channels_.matrix.with_mus && (view.scene.bins ? !view.scene.volume->optics.empty() ||
                                                                view.scene.media[entry.label].mus >= least_mus
                                                          : !is_clear(view.scene, entry.bin, entry.label))) {
            entry.of_mus = static_cast<float>(to_double(sums.total(to_mus + cell) - sums.total(cell)));
        }
    };
    std::vector<MatrixRow> rows;
    for (const Signal& signal : signals) {
        const std::vector entries =
            entries_of(view, sums, view.layout.sensitivity_sheet(0, 0, signal.receiver, 0), add_mus);
        std::vector<Estimate> paths(signal.partial_paths.size());
        const double scale = moment_scale(view, 0) / weight_in_window(view, 0, signal.receiver);
        for (const MapEntry& entry : entries) {
            paths[entry.label - 1].value += entry.value * scale;
        }
        rows.push_back(cut_row(entries, std::mem_fn(&MapEntry::value), paths, channels_.matrix));
    }
    return rows;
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

void SensitivityMatrix::add_source(const TallyView& view, const Stage& stage,
                                   const std::vector<Signal>& signals, ArrayBuilder& arrays) {
    std::vector rows = channels_.detectors_as_sources.empty() ? exact_rows(view, signals)
                                                              : product_rows(view, stage, signals);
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
    std::vector<MapEntry> entries;
    while (const auto ready = waiting_.extract(row_starts_.size() - 1)) {
        entries.insert(entries.end(), ready.mapped().entries.begin(), ready.mapped().entries.end());
        row_starts_.push_back(static_cast<std::int64_t>(first + entries.size()));
    }
    const auto write = [&](const std::string& group, float MapEntry::*value) {
        const Rows rows{first, entries.size()};
        std::ranges::transform(entries, arrays.appended<float>(group + "/data", "mm", "entry", rows).begin(),
                               value);
        std::ranges::transform(entries,
                               arrays.appended<std::int32_t>(group + "/indices", "1", "entry", rows).begin(),
                               &MapEntry::bin);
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
