#include "tally/layout.hpp"

#include <algorithm>

#include "scene/limits.hpp"

namespace mcsim {
namespace {

std::array<kernel::Moment, 2> moments_of(Quantity quantity) {
    using namespace kernel;
    switch (quantity) {
        case Quantity::jacobian:
            return {{{MEASURE_PATH, FACTOR_ONE}, {MEASURE_SCATTERINGS_OVER_MUS, FACTOR_ONE}}};
        case Quantity::scatterings:
            return {{{MEASURE_SCATTERINGS, FACTOR_ONE}}};
        case Quantity::momentum:
            return {{{MEASURE_MOMENTUM, FACTOR_ONE}}};
        case Quantity::modulated_path:
            return {{{MEASURE_PATH, FACTOR_COSINE}, {MEASURE_PATH, FACTOR_SINE}}};
        case Quantity::modulated_scatterings:
            return {{{MEASURE_SCATTERINGS, FACTOR_COSINE}, {MEASURE_SCATTERINGS, FACTOR_SINE}}};
        case Quantity::timed_path:
            return {{{MEASURE_PATH, FACTOR_TIME}}};
        case Quantity::timed_scatterings:
            return {{{MEASURE_SCATTERINGS, FACTOR_TIME}}};
        default:
            return {};
    }
}

}  // namespace

TallyLayout::TallyLayout(const Scene& scene)
    : grid(*scene.volume),
      sheet_cells(cells_per_sheet(scene)),
      gates(scene.time.gates),
      emitters(scene.emitters()),
      path_columns(scene.media.size() - 1),
      curve_bins(scene.curve_bins()),
      frequencies(scene.light.frequencies.size()),
      rings(scene.rings.count),
      family_counters(scene.is_guided() ? FAMILY_COUNTERS : 0),
      has_emission(scene.excitation != nullptr),
      pixels(scene.camera.pixels()),
      images(scene.polarised ? 4 : 1) {
    const Recording& recording = scene.recording;
    if (recording.volume) {
        has_length = recording.quantity == Quantity::length;
        const bool mixed = !scene.volume->mix.empty();
        const bool wants_absorbed = recording.quantity == Quantity::energy || scene.light.has_dose();
        const bool varies = !scene.volume->optics.empty() || scene.concentration;
        has_absorbed = mixed || (scene.bins && varies && wants_absorbed);
        has_complex = scene.has_complex_volume();
        quantities =
            1 + (has_length ? 1 : 0) + (has_absorbed ? 1 : 0) + (mixed ? 1 : 0) + (has_complex ? 2 : 0);
        if (scene.has_volume_errors()) {
            batches = scene.tally_bins() * gates * emitters <= std::size_t{1} << 19 ? 16 : 8;
        }
    }
    has_medium_sums =
        (!recording.volume || scene.bins) && std::uint64_t{emitters} * path_columns <= limits::medium_sums;
    if (scene.detects()) {
        receivers =
            scene.detectors.size() + (std::ranges::count(scene.boundaries.detecting, true) > 0 ? 1 : 0);
        moments = recording.volume ? moments_of(recording.quantity) : moments;
        moments[1] = recording.mus_map ? moments[1] : kernel::Moment{};
        time_squares = recording.moments ? 1 : 0;
        delays = scene.delays.size();
        stokes_counters = scene.polarised ? STOKES_COUNTERS : 0;
        moment_count = std::ranges::count_if(
            moments, [](kernel::Moment m) { return m.measure != kernel::MEASURE_NONE; });
    }
}

}  // namespace mcsim
