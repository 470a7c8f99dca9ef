#include "analysis/analyse.hpp"

#include <algorithm>
#include <future>

#include "analysis/adjoint.hpp"
#include "analysis/doses.hpp"
#include "analysis/importance.hpp"
#include "analysis/sensitivities.hpp"
#include "analysis/signal_arrays.hpp"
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
        summary.signals = add_signals(view, arrays);
    }
    if (view.layout.pixels > 0) {
        summary.images = add_images(view, arrays);
    }
    if (!view.scene.probes.empty()) {
        summary.probes = add_probes(view, arrays);
    }
    summary.is_dark = view.scene.is_dark();
    return summary;
}

void add_large_arrays(const TallyView& view, const Scene& whole, Detail detail, ArrayBuilder& arrays,
                      WavelengthSummary& summary) {
    if (view.layout.rings > 0) {
        add_rings(view, arrays);
    }
    if (!whole.saves_volumes()) {
        return;
    }
    // The map is made again rather than kept, since `merge` has no engine and a sweep has many maps.
    auto map = view.scene.is_guided() && !view.scene.bins
                   ? std::async(std::launch::async, [&] { return ImportanceMap(view.scene); })
                   : std::future<ImportanceMap>();
    const VolumeParts fluence = add_volumes(view, detail == Detail::quantity, arrays);
    if (whole.recording.adjoint != 0) {
        add_adjoint(view.scene, fluence, arrays);
    }
    if (view.scene.light.has_dose()) {
        summary.doses = add_doses(view, arrays);
    }
    if (view.layout.moment_count > 0 && !whole.channels) {
        add_sensitivities(view, arrays);
    }
    if (map.valid()) {
        add_importance(view.scene, map.get(), arrays);
    }
    if (!view.scene.bins) {
        add_escaping_light(view, arrays);
    }
}

/// In grid units.
double least_voxel(const Grid& grid) {
    return grid.is_uneven()
               ? (*grid.slices)[0].thinnest * (*grid.slices)[1].thinnest * (*grid.slices)[2].thinnest
               : 1;
}

/// /energy/..., which only a sweep has.
void add_spectra(const EnergyBalance& energy, bool fluoresces, ArrayBuilder& arrays) {
    const auto add = [&](const char* name, const Estimate& share) {
        arrays.by_stage<double>(concat("energy/", name), "1", {})[0] = share.value;
        arrays.by_stage<double>(concat("energy/", name, "_error"), "1", {})[0] = share.error;
    };
    add("absorbed", energy.absorbed);
    add("reflected", energy.reflected);
    add("transmitted", energy.transmitted);
    add("specular", energy.specular);
    if (fluoresces) {
        add("emitted", energy.emitted);
    }
}

}  // namespace

Analysis::Analysis(const Scene& scene, std::size_t records, Detail detail, ArraySink& sink, StageReader read)
    : scene_(scene), detail_(detail), sink_(sink), arrays_(scene) {
    if (detail != Detail::summary && scene.detects() &&
        (!scene.channels || scene.recording.max_records > 0)) {
        detected_.emplace(scene, records);
    }
    if (detail != Detail::summary && scene.has_matrix()) {
        matrix_.emplace(scene, std::move(read));
    }
}

void Analysis::add_stage(const Tallies& tallies, std::size_t index) {
    const Stage stage = scene_.stage(index);
    arrays_.turn_to(stage);
    const TallyView view(scene_.at_stage(index), tallies, drawn_shares_);
    WavelengthSummary summary = summarise(view, arrays_);
    check_wavelength(view, summary, faint_shares_, summary_.warnings);
    if (index == 0) {
        const double entered = std::max(view.entered(0).total(), 1.0);
        summary_.fluence_floor =
            sum_unit / (entered * scene_.grid.face_area_mm2() * least_voxel(scene_.grid));
    }
    if (scene_.wavelengths() > 1) {
        add_spectra(summary.energy, scene_.fluoresces, arrays_);
    }
    if (detail_ != Detail::summary) {
        add_large_arrays(view, scene_, detail_, arrays_, summary);
    }
    if (matrix_) {
        matrix_->add_source(index, arrays_);
    }
    if (detected_) {
        detected_->add(stage.wavelength, tallies.records, arrays_);
    }
    sink_.add(arrays_.take_pieces());
    add_summary(stage, std::move(summary));
}

void Analysis::add_summary(const Stage& stage, WavelengthSummary summary) {
    if (const auto& channels = scene_.channels) {
        for (Signal& signal : summary.signals) {
            const std::size_t channel = channels->sources[stage.member].channels[signal.receiver];
            signal.channel = channel;
            signal.emitter = channels->pairs[channel].source;
            signal.receiver = channels->pairs[channel].detector;
        }
        of_sources_.push_back(std::move(summary));
        if (of_sources_.size() < channels->sources.size()) {
            return;
        }
        summary = summary_of_all(std::exchange(of_sources_, {}));
    }
    if (summary.photons == 0) {
        idle_wavelengths_.push_back(stage.wavelength);
    }
    summary_.wavelengths.push_back(std::move(summary));
}

Summary Analysis::finish(std::span<const TrajectoryPoint> trajectories) {
    if (scene_.channels) {
        add_channel_table(scene_, summary_.wavelengths[0].signals, arrays_);
    }
    if (matrix_) {
        matrix_->finish(arrays_, summary_);
    }
    if (detail_ != Detail::summary && scene_.recording.trajectories) {
        add_trajectories(scene_, trajectories, arrays_);
    }
    if (detail_ != Detail::summary && (scene_.saves_volumes() || matrix_)) {
        add_tissue_fractions(scene_, arrays_);
    }
    sink_.add(arrays_.take_wholes());
    check_run(scene_, faint_shares_, idle_wavelengths_, summary_);
    return std::move(summary_);
}

}  // namespace mcsim
