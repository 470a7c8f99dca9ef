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
    float volume;  ///< in grid units
    std::uint32_t voxel;
};

/// One medium's tissue within the tally.
struct MediumDoses {
    std::vector<DoseSample> lit;
    double volume = 0;  ///< with the dark tissue
};

std::vector<MediumDoses> doses_by_label(const Scene& scene, std::span<const float> doses) {
    const Volume& volume = *scene.volume;
    const Binning box = scene.bins ? scene.bins->binning : Binning{.end = volume.size};
    std::vector<MediumDoses> media(scene.media.size());
    for (std::int64_t z = box.first[2]; z < box.end[2]; ++z) {
        for (std::int64_t y = box.first[1]; y < box.end[1]; ++y) {
            for (std::int64_t x = box.first[0]; x < box.end[0]; ++x) {
                const auto voxel = static_cast<std::uint32_t>(volume.index(x, y, z));
                const std::optional<std::size_t> bin =
                    scene.bins ? scene.bins->bin_of(scene.grid, {x, y, z}) : voxel;
                volume.for_labels_in(voxel, [&](std::uint32_t label, double share) {
                    if (bin && label != 0 && share > 0) {
                        const auto size = static_cast<float>(share * scene.grid.volume_of({x, y, z}));
                        media[label].volume += size;
                        if (doses[*bin] > 0) {
                            media[label].lit.push_back({doses[*bin], size, voxel});
                        }
                    }
                });
            }
        }
    }
    return media;
}

/// Sets `covering`, and gives some voxels near D90. To sort a head's voxels would take longer than its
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
                           std::mem_fn(&DoseSample::voxel));
        }
    }
    return near_d90;
}

double mean_relative_error(const TallyView& view, std::size_t emitter,
                           const std::vector<std::uint32_t>& voxels) {
    const Denominator entered = view.entered_volume(emitter);
    double sum = 0;
    for (const std::uint32_t voxel : voxels) {
        Batches total{};
        for (std::size_t gate = 0; gate < view.layout.gates; ++gate) {
            accumulate(total, view.fluence_in(view.layout.volume_sheet(0, emitter, gate), voxel));
        }
        const Estimate fluence = entered.divide(total);
        sum += fluence.value > 0 ? fluence.error / fluence.value : 1;
    }
    return voxels.empty() ? 1 : sum / static_cast<double>(voxels.size());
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
            doses_by_label(scene, doses.subspan(emitter * scene.tally_bins()));
        for (std::size_t i = 0; i < labels.size(); ++i) {
            const MediumDoses& medium = media[labels[i]];
            const std::size_t row = emitter * labels.size() + i;
            DoseHistogram histogram{scene.source_number(emitter), labels[i],
                                    medium.volume * scene.grid.voxel_volume_mm3()};
            for (const DoseSample& sample : medium.lit) {
                histogram.mean += double{sample.dose} * sample.volume / medium.volume;
            }
            const std::vector<std::uint32_t> near_d90 = find_covering(medium, histogram);
            if (!scene.bins && view.layout.batches > 1) {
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
