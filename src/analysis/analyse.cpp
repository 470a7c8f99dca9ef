#include "analysis/analyse.hpp"

#include <algorithm>
#include <future>

#include "analysis/doses.hpp"
#include "analysis/importance.hpp"
#include "analysis/sensitivities.hpp"
#include "analysis/volumes.hpp"
#include "analysis/warnings.hpp"
#include "base/text.hpp"

namespace mcsim {
namespace {

/// Also adds the small arrays that hold the same figures.
WavelengthSummary summarise(const TallyView& view, ArrayBuilder& arrays) {
    const Tallies& tallies = view.tallies;
    WavelengthSummary summary{
        .photons = view.arrived_photons(),
        .detected = view.photons_in(kernel::COUNT_DETECTED),
        .records = tallies.records.photons.size(),
        .energy = EnergyBalance(view),
        .entered_weight = to_double(tallies.counters.total(kernel::COUNT_ENTERED)) * view.light.weight_scale,
        .tally_hash = hexadecimal(tally_hash(tallies))};
    summary.media = add_absorbed_by_medium(view, arrays);
    if (view.scene.detects()) {
        summary.signals = add_detectors(view, arrays);
    }
    return summary;
}

void add_large_arrays(const TallyView& view, Detail detail, ArrayBuilder& arrays) {
    const TallyLayout& layout = view.layout;
    // The map is made again rather than kept, since `merge` has no engine and a sweep has many maps.
    auto map = layout.quantities > 0 && view.scene.is_guided() && !view.scene.bins
                   ? std::async(std::launch::async, [&] { return ImportanceMap(view.scene); })
                   : std::future<ImportanceMap>();
    if (layout.quantities > 0) {
        add_volumes(view, detail == Detail::quantity, arrays);
    }
    if (layout.quantities > 0 && view.scene.light.power_mw + view.scene.light.pulse_energy_mj > 0) {
        add_doses(view, arrays);
    }
    if (layout.moment_count > 0) {
        add_sensitivities(view, arrays);
    }
    if (map.valid()) {
        add_importance(view.scene, map.get(), arrays);
    }
    add_escaping_light(view, arrays);
}

/// In grid units.
double least_voxel(const Grid& grid) {
    return grid.is_uneven()
               ? (*grid.slices)[0].thinnest * (*grid.slices)[1].thinnest * (*grid.slices)[2].thinnest
               : 1;
}

/// /energy/..., which only a sweep has.
void add_spectra(const EnergyBalance& energy, ArrayBuilder& arrays) {
    for (const auto& [name, share] : {std::pair("absorbed", energy.absorbed),
                                      {"reflected", energy.reflected},
                                      {"transmitted", energy.transmitted},
                                      {"specular", energy.specular}}) {
        arrays.by_wavelength<double>(concat("energy/", name), "1", {})[0] = share.value;
        arrays.by_wavelength<double>(concat("energy/", name, "_error"), "1", {})[0] = share.error;
    }
}

}  // namespace

Analysis::Analysis(const Scene& scene, std::size_t records, Detail detail, ArraySink& sink)
    : scene_(scene), detail_(detail), sink_(sink), arrays_(scene) {
    if (detail != Detail::summary && scene.detects()) {
        detected_.emplace(scene, records);
    }
}

void Analysis::add_wavelength(const Tallies& tallies) {
    const std::size_t wavelength = summary_.wavelengths.size();
    const TallyView view(scene_.at_wavelength(wavelength), tallies, drawn_shares_);
    const WavelengthSummary& summary = summary_.wavelengths.emplace_back(summarise(view, arrays_));
    check_wavelength(view, summary, faint_shares_, summary_.warnings);
    if (tallies.photons() == 0) {
        idle_wavelengths_.push_back(wavelength);
    }
    if (wavelength == 0) {
        const double entered = std::max(view.entered(0).total(), 1.0);
        summary_.fluence_floor =
            sum_unit / (entered * scene_.grid.face_area_mm2() * least_voxel(scene_.grid));
    }
    if (scene_.wavelengths() > 1) {
        add_spectra(summary.energy, arrays_);
    }
    if (detail_ != Detail::summary) {
        add_large_arrays(view, detail_, arrays_);
    }
    if (detected_) {
        detected_->add(wavelength, tallies.records, arrays_);
    }
    sink_.add(arrays_.take_pieces());
}

Summary Analysis::finish(std::span<const TrajectoryPoint> trajectories) {
    if (detail_ != Detail::summary && scene_.recording.trajectories) {
        add_trajectories(scene_, trajectories, arrays_);
    }
    if (detail_ != Detail::summary && scene_.recording.volume) {
        add_tissue_fractions(scene_, arrays_);
    }
    sink_.add(arrays_.take_wholes());
    check_run(scene_, faint_shares_, idle_wavelengths_, summary_);
    return std::move(summary_);
}

}  // namespace mcsim
