#include "analysis/detectors.hpp"

#include <nlohmann/json.hpp>

namespace mcsim {
namespace {

std::optional<double> distance_of(const TallyView& view, std::size_t emitter, std::size_t receiver) {
    const Scene& scene = view.scene;
    const std::vector<Source> sources = scene.active_sources();
    if (receiver >= scene.detectors.size() || (sources.size() > 1 && scene.emitters() == 1)) {
        return std::nullopt;
    }
    const BeamAxis beam = sources.size() == 1 ? view.beam : beam_axis(scene, sources[emitter]);
    return scene.grid.mm(scene.detectors[receiver].distance_from(beam.entry));
}

/// Relative, for one photon of its source.
constexpr double least_faint_variance = 10;

/// The spread of a guided signal's families, from sums that each hold every 4,096th of them.
struct FamilySpread {
    FamilySpread(const TallyView& view, std::size_t first_counter, double total) {
        const auto photons = static_cast<double>(view.tallies.photons());
        const double sums = view.layout.family_counters * counter_batches;
        // With few photons, each has a sum to itself.
        const double mean = photons > sums ? total / sums : 0;
        double second = 0;
        double fourth = 0;
        for (std::size_t counter = 0; counter < view.layout.family_counters; ++counter) {
            for (const double sum : view.counter(first_counter + counter)) {
                const double square = (sum - mean) * (sum - mean);
                second += square;
                fourth += square * square;
            }
        }
        squares = second + (photons > sums ? total * total / photons : 0);
        deviation = std::sqrt(std::max(squares - total * total / std::max(photons, 1.0), 0.0));
        variance_share = second > 0 ? fourth / second / second : 0;
    }

    double squares;    ///< the sum of each family's weight squared
    double deviation;  ///< of their total
    double variance_share;
};

}  // namespace

Signal::Signal(const TallyView& view, std::size_t emitter_index, std::size_t receiver_index)
    : emitter(emitter_index), receiver(receiver_index) {
    using namespace kernel;
    const std::size_t first = view.layout.receiver_counter(emitter, receiver);
    const auto total = [&](std::size_t counter) {
        return to_double(view.tallies.counters.total(first + counter));
    };
    const Denominator received(view.counter(first + RECEIVED_WEIGHT), counter_batches);
    double squares = total(RECEIVED_SQUARE) + total(RECEIVED_FAINT_SQUARE) * 0x1p-32;
    weight = view.entered(emitter).divide(view.counter(first + RECEIVED_WEIGHT));
    if (view.scene.is_guided() && received.total() != 0) {
        const FamilySpread families(view, view.layout.family_counter(emitter, receiver), received.total());
        squares = families.squares;
        variance_share = families.variance_share;
        // The families tell the error far more closely than the batches do, unless the signal is so bright
        // that the noise of the launched weight matters, which only the batches cancel.
        if (squares * static_cast<double>(view.tallies.photons()) >
            least_faint_variance * view.layout.emitters * received.total() * received.total()) {
            weight.error = families.deviation * std::abs(weight.value / received.total());
            has_family_error = true;
        }
    }
    photons = view.photons_in(first + RECEIVED_PHOTONS);
    effective_photons =
        squares > 0 ? std::min(received.total() * received.total() / squares, static_cast<double>(photons))
                    : 0;
    mean_path = received.divide(view.counter(first + RECEIVED_FIXED, view.layout.path_columns)) *
                view.scene.grid.spacing_mm;
    mean_time = received.divide(view.counter(first + RECEIVED_TIME)) * view.scene.grid.seconds(1);
    distance = distance_of(view, emitter, receiver);
    for (std::size_t medium = 0; medium < view.layout.path_columns; ++medium) {
        partial_paths.push_back(received.divide(view.counter(first + RECEIVED_FIXED + medium)) *
                                view.scene.grid.spacing_mm);
    }
}

Json signal_json(const Scene& scene, const Signal& signal) {
    const bool is_detector = signal.receiver < scene.detectors.size();
    Json entry{{"detector", scene.receiver_number(signal.receiver)},
               {"name", is_detector ? scene.detectors[signal.receiver].name : "detecting faces"},
               {"signal", signal.weight.value},
               {"signal_error", signal.weight.error},
               {"mean_path", signal.mean_path.value},
               {"mean_path_error", signal.mean_path.error},
               {"mean_time", signal.mean_time.value},
               {"mean_time_error", signal.mean_time.error},
               {"photons", signal.photons},
               {"effective_photons", signal.effective_photons},
               {"partial_paths", Json::array()},
               {"partial_paths_error", Json::array()}};
    for (const Estimate& path : signal.partial_paths) {
        entry["partial_paths"].push_back(path.value);
        entry["partial_paths_error"].push_back(path.error);
    }
    if (scene.light.has_dose()) {
        entry[scene.light.has_dose_rate() ? "received_mw" : "received_mj"] =
            signal.weight.value * signal.entered_dose;
    }
    if (signal.channel) {
        entry["channel"] = *signal.channel + 1;
    }
    if (scene.emitters() > 1 || scene.channels) {
        entry[emitter_name(scene)] = signal.emitter + 1;
    }
    if (signal.distance) {
        entry["distance"] = *signal.distance;
        entry["dpf"] = *signal.distance > 0 ? signal.mean_path.value / *signal.distance : 0;
    }
    return entry;
}

}  // namespace mcsim
