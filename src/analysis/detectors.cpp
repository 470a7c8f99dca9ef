#include "analysis/detectors.hpp"

#include <complex>
#include <nlohmann/json.hpp>
#include <numbers>

namespace mcsim {
namespace {

std::optional<double> distance_of(const TallyView& view, std::size_t channel, std::size_t receiver) {
    const Scene& scene = view.scene;
    const std::vector<Source> sources = scene.active_sources();
    if (receiver >= scene.detectors.size() || (sources.size() > 1 && scene.channels() == 1)) {
        return std::nullopt;
    }
    const BeamAxis beam = sources.size() == 1 ? view.beam : beam_axis(scene, sources[channel]);
    return scene.grid.mm(norm(scene.detectors[receiver].position - beam.entry));
}

void add_curve(const TallyView& view, const Signal& signal, std::size_t row, const Axis& detector,
               ArrayBuilder& arrays) {
    const TallyLayout& layout = view.layout;
    const TimeWindow& window = view.scene.time;
    const double width = (window.end() - window.start) / layout.curve_bins;
    const Axis time = arrays.scale("curve_time", "s", layout.curve_bins, window.start + width / 2, width);
    const auto values =
        arrays.by_channel<double>("detectors/curve", "1", {detector, time}).subspan(row * time.size);
    const auto errors =
        arrays.by_channel<double>("detectors/curve_error", "1", {detector, time}).subspan(row * time.size);
    const Denominator entered = view.entered(signal.channel);
    for (std::size_t bin = 0; bin < time.size; ++bin) {
        const Estimate share =
            entered.divide(view.counter(layout.curve_counter(signal.channel, signal.receiver) + bin));
        values[bin] = share.value;
        errors[bin] = share.error;
    }
}

void add_modulation(const TallyView& view, const Signal& signal, std::size_t row, const Axis& detector,
                    ArrayBuilder& arrays) {
    const std::vector<double>& frequencies = view.scene.light.frequencies;
    const Axis frequency = arrays.scale("frequency", "Hz", frequencies);
    const auto amplitudes = arrays.by_channel<double>("detectors/amplitude", "1", {detector, frequency})
                                .subspan(row * frequency.size);
    const auto phases = arrays.by_channel<double>("detectors/phase", "rad", {detector, frequency})
                            .subspan(row * frequency.size);
    const Denominator entered = view.entered(signal.channel);
    std::size_t counter = view.layout.curve_counter(signal.channel, signal.receiver) + view.layout.curve_bins;
    for (std::size_t i = 0; i < frequency.size; ++i, counter += 2) {
        const std::complex sum(entered.divide(view.counter(counter)).value,
                               entered.divide(view.counter(counter + 1)).value);
        amplitudes[i] = std::abs(sum);
        phases[i] = std::arg(sum) + (std::arg(sum) < 0 ? 2 * std::numbers::pi : 0);
    }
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

Signal::Signal(const TallyView& view, std::size_t channel_index, std::size_t receiver_index)
    : channel(channel_index), receiver(receiver_index) {
    using namespace kernel;
    const std::size_t first = view.layout.receiver_counter(channel, receiver);
    const auto total = [&](std::size_t counter) {
        return to_double(view.tallies.counters.total(first + counter));
    };
    const Denominator received(view.counter(first + RECEIVED_WEIGHT), counter_batches);
    double squares = total(RECEIVED_SQUARE) + total(RECEIVED_FAINT_SQUARE) * 0x1p-32;
    weight = view.entered(channel).divide(view.counter(first + RECEIVED_WEIGHT));
    if (view.scene.is_guided() && received.total() != 0) {
        const FamilySpread families(view, view.layout.family_counter(channel, receiver), received.total());
        squares = families.squares;
        variance_share = families.variance_share;
        // The families tell the error far more closely than the batches do, unless the signal is so bright
        // that the noise of the launched weight matters, which only the batches cancel.
        if (squares * static_cast<double>(view.tallies.photons()) >
            least_faint_variance * view.layout.channels * received.total() * received.total()) {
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
    mean_time = received.divide(view.counter(first + RECEIVED_TIME)).value * view.scene.grid.seconds(1);
    distance = distance_of(view, channel, receiver);
    for (std::size_t medium = 0; medium < view.layout.path_columns; ++medium) {
        partial_paths.push_back(
            view.scene.grid.mm(received.divide(view.counter(first + RECEIVED_FIXED + medium)).value));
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
               {"mean_time", signal.mean_time},
               {"photons", signal.photons},
               {"effective_photons", signal.effective_photons},
               {"partial_paths", signal.partial_paths}};
    if (scene.channels() > 1) {
        entry[channel_name(scene)] = signal.channel + 1;
    }
    if (signal.distance) {
        entry["distance"] = *signal.distance;
        entry["dpf"] = *signal.distance > 0 ? signal.mean_path.value / *signal.distance : 0;
    }
    return entry;
}

Axis receiver_axis(const TallyView& view, ArrayBuilder& arrays) {
    std::vector<double> numbers(view.layout.receivers);
    for (std::size_t receiver = 0; receiver < numbers.size(); ++receiver) {
        numbers[receiver] = view.scene.receiver_number(receiver);
    }
    return arrays.scale("detector", "1", numbers);
}

std::vector<Signal> add_detectors(const TallyView& view, ArrayBuilder& arrays) {
    const TallyLayout& layout = view.layout;
    const Axis detector = receiver_axis(view, arrays);
    const Axis medium = arrays.scale("medium", "1", layout.path_columns, 1, 1);
    std::vector<Signal> signals;
    for (std::size_t row = 0; row < std::size_t{layout.channels} * layout.receivers; ++row) {
        const Signal& signal = signals.emplace_back(view, row / layout.receivers, row % layout.receivers);
        arrays.by_channel<double>("detectors/signal", "1", {detector})[row] = signal.weight.value;
        arrays.by_channel<double>("detectors/signal_error", "1", {detector})[row] = signal.weight.error;
        arrays.by_channel<double>("detectors/mean_path", "mm", {detector})[row] = signal.mean_path.value;
        std::ranges::copy(signal.partial_paths,
                          arrays.by_channel<double>("detectors/partial_path", "mm", {detector, medium})
                              .subspan(row * medium.size)
                              .begin());
        add_curve(view, signal, row, detector, arrays);
        if (layout.frequencies > 0) {
            add_modulation(view, signal, row, detector, arrays);
        }
    }
    return signals;
}

}  // namespace mcsim
