#include "analysis/doses.hpp"

namespace mcsim {
namespace {

/// What one unit of normalised fluence, and of energy absorbed in a voxel, comes to.
struct DoseScale {
    explicit DoseScale(const TallyView& view)
        : entered(view.entered_doses()),
          fluence(mm2_per_cm2 / view.scene.grid.face_area_mm2()),
          absorbed(1 / view.scene.grid.voxel_volume_mm3()),  // mW/mm^3 is W/cm^3
          fluence_units(fluence_dose_units(view.scene.light)),
          absorbed_units(view.scene.light.has_dose_rate() ? "W/cm^3" : "J/cm^3") {}

    std::vector<double> entered;  ///< by emitter; a further factor of both
    double fluence, absorbed;
    std::string fluence_units, absorbed_units;
};

/// Fluence and absorbed energy in one voxel over all gates, as means over its tissue.
std::pair<Estimate, Estimate> dose_at(const TallyView& view, std::size_t emitter,
                                      const std::array<std::int64_t, 3>& at) {
    Batches fluence{};
    Batches absorbed{};
    double per_tissue = 0;
    const std::size_t voxel = view.scene.volume->index(at[0], at[1], at[2]);
    view.visit_voxel(voxel, view.layout.grid.index(at[0], at[1], at[2]), view.scene.volume->parts_of(voxel),
                     [&](const Bin& bin) {
                         per_tissue = bin.tissue > 0 ? 1 / bin.tissue : 0;
                         for (const Portion& portion : bin.portions) {
                             for (std::size_t gate = 0; gate < view.layout.gates && portion.label != 0;
                                  ++gate) {
                                 const std::size_t sheet = view.layout.volume_sheet(0, emitter, gate);
                                 view.accumulate_length(fluence, sheet, portion);
                                 view.accumulate_absorbed(absorbed, sheet, bin, portion);
                             }
                         }
                     });
    const Denominator entered = view.entered_volume(emitter);
    return {entered.divide(fluence) * per_tissue, entered.divide(absorbed) * per_tissue};
}

/// In mm, of the centres of the voxels along the beam, from the near face of the one that it enters.
std::vector<double> depths_along(const Scene& scene, const BeamAxis& beam) {
    std::vector<double> depths;
    double start = 0;
    for (std::int64_t slice = scene.volume->coordinates(beam.voxel)[beam.axis];
         depths.size() < scene.volume->size[beam.axis]; slice += beam.forward ? 1 : -1) {
        const double thickness = scene.grid.thickness(beam.axis, slice);
        depths.push_back(scene.grid.mm(thickness / 2) + scene.grid.mm(start));
        start += thickness;
    }
    return depths;
}

/// In the column of voxels that the middle of each beam enters, along the grid's nearest axis.
void add_depth_profiles(const TallyView& view, const DoseScale& scale, ArrayBuilder& arrays) {
    const Scene& scene = view.scene;
    const Volume& volume = *scene.volume;
    const std::vector<Source> sources = scene.active_sources();
    const std::vector<double> depths = depths_along(scene, view.beam);
    // One scale of depths cannot serve beams that meet different slices.
    if (scene.grid.is_uneven() && view.layout.emitters > 1 &&
        std::ranges::any_of(sources, [&](const Source& source) {
            return depths_along(scene, beam_axis(scene, source)) != depths;
        })) {
        return;
    }
    const Axis depth = arrays.scale("depth", "mm", depths);
    const auto profile = [&](const std::string& path, const std::string& units, std::size_t place,
                             Estimate estimate) {
        arrays.by_emitter(path, units, {depth})[place] = stored(estimate.value);
        if (view.layout.batches > 1) {
            arrays.by_emitter(path + "_error", units, {depth})[place] = stored(estimate.error);
        }
    };
    for (std::size_t emitter = 0; emitter < view.layout.emitters; ++emitter) {
        const BeamAxis beam = beam_axis(scene, sources[std::min(emitter, sources.size() - 1)]);
        std::array at = volume.coordinates(beam.voxel);
        for (std::size_t step = 0;
             beam.hits && step < depth.size && at[beam.axis] >= 0 && at[beam.axis] < volume.size[beam.axis];
             ++step, at[beam.axis] += beam.forward ? 1 : -1) {
            const auto [fluence, absorbed] = dose_at(view, emitter, at);
            profile("dose/fluence_by_depth", scale.fluence_units, emitter * depth.size + step,
                    fluence * (scale.fluence * scale.entered[emitter]));
            profile("dose/absorbed_by_depth", scale.absorbed_units, emitter * depth.size + step,
                    absorbed * (scale.absorbed * scale.entered[emitter]));
        }
    }
}

}  // namespace

std::vector<DoseHistogram> add_doses(const TallyView& view, ArrayBuilder& arrays) {
    const TallyLayout& layout = view.layout;
    const DoseScale scale(view);
    const auto fluence = arrays.by_emitter("dose/fluence", scale.fluence_units, arrays.over_bins({}));
    const auto absorbed = arrays.by_emitter("dose/absorbed", scale.absorbed_units, arrays.over_bins({}));
    view.for_each_layer(layout.emitters, [&](std::size_t emitter, std::size_t z) {
        const double entered = view.entered(emitter).total();
        for (std::size_t sheet = emitter * layout.gates; sheet < (emitter + 1) * layout.gates; ++sheet) {
            view.visit_layer(view.tallies.volume, sheet, z, [&](const Bin& bin) {
                if (bin.tissue > 0 && entered > 0) {
                    const std::size_t place = emitter * view.scene.tally_bins() + bin.index;
                    fluence[place] += stored(view.raw(Quantity::fluence, sheet, bin) / bin.tissue / entered *
                                             (scale.fluence * scale.entered[emitter]));
                    absorbed[place] += stored(view.raw(Quantity::energy, sheet, bin) / bin.tissue / entered *
                                              (scale.absorbed * scale.entered[emitter]));
                }
            });
        }
    });
    if (!view.scene.bins) {
        add_depth_profiles(view, scale, arrays);
    }
    return add_dose_histograms(view, fluence, arrays);
}

}  // namespace mcsim
