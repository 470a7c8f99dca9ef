#include "analysis/dose_histograms.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "analysis/doses.hpp"

namespace mcsim {
namespace {

/// What one voxel has of a medium.
struct DoseSample {
    float dose;
    float volume;        ///< in grid units
    std::uint32_t cell;  ///< that has its light, within a sheet of the tally
};

/// One medium's tissue within the tally.
struct MediumDoses {
    std::vector<DoseSample> lit;
    double volume = 0;  ///< with the dark tissue
};

/// Calls `visit(voxel, label, cell, volume)` for what each voxel within the tally has of each tissue.
template <class Visit>
void for_each_piece(const TallyView& view, const Visit& visit) {
    const Scene& scene = view.scene;
    const Volume& volume = *scene.volume;
    const Binning box = scene.bins ? scene.bins->binning : Binning{.end = volume.size};
    for (std::int64_t z = box.first[2]; z < box.end[2]; ++z) {
        for (std::int64_t y = box.first[1]; y < box.end[1]; ++y) {
            for (std::int64_t x = box.first[0]; x < box.end[0]; ++x) {
                const std::size_t voxel = volume.index(x, y, z);
                const std::span parts = volume.parts_of(voxel);
                volume.for_labels_in(voxel, [&](std::uint32_t label, double share) {
                    std::size_t cell =
                        scene.bins ? scene.bins->cells[voxel] : view.layout.grid.index(x, y, z);
                    if (const auto part = std::ranges::find(parts, label, &Part::label);
                        part != parts.end() && label != volume.labels[voxel]) {
                        const std::size_t index = volume.cuts->index_of(*part);
                        cell = scene.bins ? scene.bins->cells[volume.voxels() + index]
                                          : view.layout.grid.cells + index;
                    }
                    if (label != 0 && share > 0 && cell != Bins::no_cell) {
                        visit(voxel, label, static_cast<std::uint32_t>(cell),
                              share * scene.grid.volume_of({x, y, z}));
                    }
                });
            }
        }
    }
}

/// One cell's weighted length over all gates.
Batches length_in_cell(const TallyView& view, std::size_t emitter, std::uint32_t cell) {
    Batches length{};
    for (std::size_t gate = 0; gate < view.layout.gates; ++gate) {
        view.accumulate_length(length, view.layout.volume_sheet(0, emitter, gate), {.cell = cell});
    }
    return length;
}

/// Where a voxel or a bin has several labels, `doses` has their mean, so each one's comes from its own cell.
std::vector<MediumDoses> doses_by_label(const TallyView& view, std::size_t emitter,
                                        std::span<const float> doses) {
    const Scene& scene = view.scene;
    const Denominator entered = view.entered_volume(emitter);
    const double scale = view.entered_doses()[emitter] * mm2_per_cm2 / scene.grid.face_area_mm2();
    const auto dose_in = [&](std::uint32_t cell, double volume) {
        return volume > 0 ? stored(entered.divide(length_in_cell(view, emitter, cell)).value * scale / volume)
                          : 0;
    };
    std::vector<float> bin_doses;  // by cell
    if (scene.bins) {
        std::vector<double> volumes(scene.bins->cell_labels.size());
        for_each_piece(view, [&](std::size_t, std::uint32_t, std::uint32_t cell, double volume) {
            volumes[cell] += volume;
        });
        for (std::uint32_t cell = 0; cell < volumes.size(); ++cell) {
            bin_doses.push_back(dose_in(cell, volumes[cell]));
        }
    }
    std::vector<MediumDoses> media(scene.media.size());
    for_each_piece(view, [&](std::size_t voxel, std::uint32_t label, std::uint32_t cell, double volume) {
        const float dose = scene.bins ? bin_doses[cell]
                           : doses[voxel] == 0 || scene.volume->parts_of(voxel).empty()
                               ? doses[voxel]
                               : dose_in(cell, volume);
        media[label].volume += static_cast<float>(volume);
        if (dose > 0) {
            media[label].lit.push_back({dose, static_cast<float>(volume), cell});
        }
    });
    return media;
}

/// Sets `covering`, and gives some cells near D90. To sort a head's voxels would take longer than its
/// photons do on a GPU, so they are counted in narrow classes of dose, and only the classes that hold a
/// percentile are sorted.
std::vector<std::uint32_t> find_covering(const MediumDoses& medium, DoseHistogram& histogram) {
    const int shift = medium.lit.size() > 4096 ? 16 : 24;
    const auto class_of = [&](const DoseSample& sample) {
        return (0x7fffffffU - std::bit_cast<std::uint32_t>(sample.dose)) >> shift;
    };
    std::vector<double> ends(std::size_t{1}
                             << (31 - shift));  // the volume up to each class, from the highest dose
    for (const DoseSample& sample : medium.lit) {
        ends[class_of(sample)] += sample.volume;
    }
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    const auto wanted = [&](std::size_t percent) {
        return std::max(medium.volume * (static_cast<double>(percent) / 100 - 1e-11), 1e-300);
    };
    const auto class_at = [&](std::size_t percent) {
        return static_cast<std::size_t>(std::ranges::lower_bound(ends, wanted(percent)) - ends.begin());
    };
    std::vector<char> is_needed(ends.size() + 1);
    for (std::size_t percent = 0; percent <= 100; ++percent) {
        is_needed[class_at(percent)] = 1;
    }
    std::vector<DoseSample> sorted;
    std::ranges::copy_if(medium.lit, std::back_inserter(sorted),
                         [&](const DoseSample& sample) { return is_needed[class_of(sample)] != 0; });
    std::ranges::stable_sort(sorted, std::greater(), &DoseSample::dose);

    constexpr std::ptrdiff_t neighbours = 16;
    std::vector<std::uint32_t> near_d90;
    for (std::size_t percent = 0; percent <= 100 && class_at(percent) < ends.size(); ++percent) {
        const std::size_t own = class_at(percent);
        auto sample = std::ranges::lower_bound(
            sorted, own, {}, [&](const DoseSample& one) { return std::size_t{class_of(one)}; });
        for (double covered = (own > 0 ? ends[own - 1] : 0) + sample->volume;
             covered < wanted(percent) && sample + 1 != sorted.end() && class_of(sample[1]) == own;) {
            covered += (++sample)->volume;
        }
        histogram.covering[percent] = sample->dose;
        if (percent == 90) {
            std::transform(sample - std::min(neighbours, sample - sorted.begin()),
                           sample + std::min(neighbours, sorted.end() - sample), std::back_inserter(near_d90),
                           std::mem_fn(&DoseSample::cell));
        }
    }
    return near_d90;
}

double mean_relative_error(const TallyView& view, std::size_t emitter,
                           const std::vector<std::uint32_t>& cells) {
    const Denominator entered = view.entered_volume(emitter);
    double sum = 0;
    for (const std::uint32_t cell : cells) {
        const Estimate length = entered.divide(length_in_cell(view, emitter, cell));
        sum += length.value > 0 ? length.error / length.value : 1;
    }
    return cells.empty() ? 1 : sum / static_cast<double>(cells.size());
}

/// The share of the medium that gets each level or more.
void count_above(const MediumDoses& medium, const std::vector<double>& levels, std::span<double> shares) {
    for (const DoseSample& sample : medium.lit) {
        if (const auto above = std::ranges::upper_bound(levels, sample.dose); above != levels.begin()) {
            shares[above - levels.begin() - 1] += sample.volume / medium.volume;
        }
    }
    std::partial_sum(shares.rbegin(), shares.rend(), shares.rbegin());
}

}  // namespace

std::vector<DoseHistogram> add_dose_histograms(const TallyView& view, std::span<const float> doses,
                                               ArrayBuilder& arrays) {
    const Scene& scene = view.scene;
    const std::vector<std::uint32_t> labels = recorded_labels(scene);
    const std::string units = fluence_dose_units(scene.light);
    const Axis label = arrays.scale("label", "1", std::vector<double>(labels.begin(), labels.end()));
    const Axis percent = arrays.scale("coverage", "%", 101, 0, 1);
    const Axis level =
        scene.dose_levels.empty() ? Axis() : arrays.scale("dose_level", units, scene.dose_levels);
    std::vector<DoseHistogram> histograms;
    for (std::size_t emitter = 0; emitter < view.layout.emitters; ++emitter) {
        const std::vector<MediumDoses> media =
            doses_by_label(view, emitter, doses.subspan(emitter * scene.tally_bins()));
        for (std::size_t i = 0; i < labels.size(); ++i) {
            const MediumDoses& medium = media[labels[i]];
            const std::size_t row = emitter * labels.size() + i;
            DoseHistogram histogram{scene.source_number(emitter), labels[i],
                                    medium.volume * scene.grid.voxel_volume_mm3()};
            for (const DoseSample& sample : medium.lit) {
                histogram.mean += double{sample.dose} * sample.volume / medium.volume;
            }
            const std::vector<std::uint32_t> near_d90 = find_covering(medium, histogram);
            if (view.layout.batches > 1) {
                histogram.d90_noise = mean_relative_error(view, emitter, near_d90);
            }
            arrays.whole<double>("dose/volume", "mm^3", {label})[i] = histogram.volume_mm3;
            std::ranges::copy(histogram.covering, &arrays.by_emitter("dose/covering", units,
                                                                     {label, percent})[row * percent.size]);
            if (level.size > 0) {
                count_above(medium, scene.dose_levels,
                            arrays.by_emitter<double>("dose/share_above", "1", {label, level})
                                .subspan(row * level.size, level.size));
            }
            if (medium.volume > 0) {
                histograms.push_back(histogram);
            }
        }
    }
    return histograms;
}

}  // namespace mcsim
