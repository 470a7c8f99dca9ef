#include "analysis/sensitivities.hpp"

#include "analysis/detectors.hpp"

namespace mcsim {
namespace {

/// The path and unit of each moment.
std::vector<std::pair<const char*, const char*>> datasets_of(Quantity quantity) {
    switch (quantity) {
        case Quantity::jacobian:
            return {{"jacobian/mua", "mm"}, {"jacobian/mus", "mm"}};
        case Quantity::scatterings:
            return {{"replay/scatterings", "1"}};
        case Quantity::momentum:
            return {{"replay/momentum", "1"}};
        case Quantity::modulated_path:
            return {{"replay/path_cosine", "mm"}, {"replay/path_sine", "mm"}};
        case Quantity::modulated_scatterings:
            return {{"replay/scatterings_cosine", "1"}, {"replay/scatterings_sine", "1"}};
        case Quantity::timed_path:
            return {{"replay/path_time", "mm s"}};
        default:
            return {{"replay/scatterings_time", "s"}};
    }
}

/// Marks where mus = 0: no photon scatters there, so the sums say nothing about the derivative.
std::span<const std::uint8_t> flag_clear_voxels(const Scene& scene, ArrayBuilder& arrays) {
    const auto flags = arrays.by_stage<std::uint8_t>("jacobian/mus_undefined", "1", arrays.over_bins({}));
    const Volume& volume = *scene.volume;
    const auto flag = [&](std::size_t voxel, std::uint32_t label, std::size_t place) {
        if (label == 0 || !is_clear(scene, voxel, label)) {
            return;
        }
        if (!scene.bins) {
            flags[voxel] = 1;
        } else if (const std::uint32_t cell = scene.bins->cells[place]; cell != Bins::no_cell) {
            flags[std::ranges::upper_bound(scene.bins->first_cells, cell) - scene.bins->first_cells.begin() -
                  1] = 1;
        }
    };
    parallel_for(volume.voxels(), scene.bins ? volume.voxels() : 1 << 18,
                 [&](std::size_t begin, std::size_t end) {
                     for (std::size_t voxel = begin; voxel < end; ++voxel) {
                         flag(voxel, volume.labels[voxel], voxel);
                     }
                 });
    for (std::size_t part = 0; volume.cuts && part < volume.cuts->parts.size(); ++part) {
        flag(volume.cuts->parts[part].voxel, volume.cuts->parts[part].label, volume.voxels() + part);
    }
    return flags;
}

}  // namespace

bool is_clear(const Scene& scene, std::size_t voxel, std::uint32_t label) {
    const Volume& volume = *scene.volume;
    if (volume.mix.empty()) {
        return scene.optics_at(voxel, label).mus < least_mus;
    }
    const auto [other, share] = volume.mix[voxel];
    return (share < 32767 && scene.media[volume.labels[voxel]].mus < least_mus) ||
           (share > 0 && scene.media[other].mus < least_mus);
}

double weight_in_window(const TallyView& view, std::size_t emitter, std::size_t receiver) {
    return Denominator(view.counter(view.layout.curve_counter(emitter, receiver), view.layout.curve_bins), 1)
        .total();
}

double moment_scale(const TallyView& view, std::size_t moment) {
    const auto [measure, factor] = view.layout.moments[moment];
    const bool length = measure == kernel::MEASURE_PATH || measure == kernel::MEASURE_SCATTERINGS_OVER_MUS;
    return (length ? view.scene.grid.spacing_mm : 1) *
           (factor == kernel::FACTOR_TIME ? view.scene.grid.seconds(1) : 1) *
           (view.scene.recording.quantity == Quantity::modulated_path ? -1 : 1);
}

void add_sensitivities(const TallyView& view, ArrayBuilder& arrays) {
    const TallyLayout& layout = view.layout;
    const TileSums& sums = view.tallies.sensitivity;
    const Quantity quantity = view.scene.recording.quantity;
    const Axes axes = arrays.over_bins({arrays.receiver_axis(), arrays.time});
    const std::size_t sheets = layout.sensitivity_sheet(1, 0, 0, 0);
    std::vector<double> weights;
    for (std::size_t row = 0; row < std::size_t{layout.emitters} * layout.receivers; ++row) {
        weights.push_back(weight_in_window(view, row / layout.receivers, row % layout.receivers));
    }
    for (std::size_t moment = 0; moment < layout.moment_count; ++moment) {
        const auto [path, units] = datasets_of(quantity)[moment];
        const auto values = arrays.by_emitter(path, units, axes);
        // d ln S / d mus is the weighted mean of N / mus - L, so it also lights where only L does.
        const bool of_mus = quantity == Quantity::jacobian && moment == 1;
        const auto undefined =
            of_mus ? flag_clear_voxels(view.scene, arrays) : std::span<const std::uint8_t>();
        const double scale = moment_scale(view, moment);
        view.for_each_layer(sheets, [&](std::size_t sheet, std::size_t z) {
            const double weight = weights[sheet / layout.gates];
            view.visit_layer(sums, (of_mus ? 0 : moment * sheets) + sheet, z, [&](const Bin& bin) {
                const Sum sum = view.total_in(sums, moment * sheets + sheet, bin) -
                                (of_mus ? view.total_in(sums, sheet, bin) : 0);
                if (sum != 0 && weight != 0 && !(of_mus && undefined[bin.index] != 0)) {
                    values[sheet * view.scene.tally_bins() + bin.index] =
                        stored(to_double(sum) * scale / weight);
                }
            });
        });
    }
}

}  // namespace mcsim
