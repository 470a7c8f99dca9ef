#include "analysis/detectors.hpp"

#include <complex>
#include <numbers>

namespace mcsim {
namespace {

void add_curve(const Reading& reading, const Signal& signal, std::size_t row, const Axis& detector,
               ArrayBuilder& arrays) {
    const TallyLayout& layout = reading.layout;
    const TimeWindow& window = reading.scene.time;
    const double width = (window.end() - window.start) / layout.curve_bins;
    const Axis time = arrays.scale("curve_time", "s", layout.curve_bins, window.start + width / 2, width);
    const auto values =
        arrays.by_channel<double>("detectors/curve", "1", {detector, time}).subspan(row * time.size);
    const auto errors =
        arrays.by_channel<double>("detectors/curve_error", "1", {detector, time}).subspan(row * time.size);
    const Denominator entered = reading.entered(signal.channel);
    for (std::size_t bin = 0; bin < time.size; ++bin) {
        const Estimate share =
            entered.divide(reading.counter(layout.curve_counter(signal.channel, signal.receiver) + bin));
        values[bin] = share.value;
        errors[bin] = share.error;
    }
}

void add_modulation(const Reading& reading, const Signal& signal, std::size_t row, const Axis& detector,
                    ArrayBuilder& arrays) {
    const std::vector<double>& frequencies = reading.scene.light.frequencies;
    const Axis frequency = arrays.scale("frequency", "Hz", frequencies);
    const auto amplitudes = arrays.by_channel<double>("detectors/amplitude", "1", {detector, frequency})
                                .subspan(row * frequency.size);
    const auto phases = arrays.by_channel<double>("detectors/phase", "rad", {detector, frequency})
                            .subspan(row * frequency.size);
    const Denominator entered = reading.entered(signal.channel);
    std::size_t counter =
        reading.layout.curve_counter(signal.channel, signal.receiver) + reading.layout.curve_bins;
    for (std::size_t i = 0; i < frequency.size; ++i, counter += 2) {
        const std::complex sum(entered.divide(reading.counter(counter)).value,
                               entered.divide(reading.counter(counter + 1)).value);
        amplitudes[i] = std::abs(sum);
        phases[i] = std::arg(sum) + (std::arg(sum) < 0 ? 2 * std::numbers::pi : 0);
    }
}

}  // namespace

Signal::Signal(const Reading& reading, std::size_t channel_index, std::size_t receiver_index)
    : channel(channel_index), receiver(receiver_index) {
    using namespace kernel;
    const std::size_t first = reading.layout.receiver_counter(channel, receiver);
    const auto total = [&](std::size_t counter) {
        return to_double(reading.tallies.counters.total(first + counter));
    };
    const Denominator received(reading.counter(first + RECEIVED_WEIGHT), counter_batches);
    const double squares = total(RECEIVED_SQUARE) + total(RECEIVED_FAINT_SQUARE) * 0x1p-32;
    photons = reading.photons_in(first + RECEIVED_PHOTONS);
    effective_photons =
        squares > 0 ? std::min(received.total() * received.total() / squares, static_cast<double>(photons))
                    : 0;
    weight = reading.entered(channel).divide(reading.counter(first + RECEIVED_WEIGHT));
    mean_path = received.divide(reading.counter(first + RECEIVED_FIXED, reading.layout.path_columns)) *
                reading.scene.voxel_mm;
    mean_time =
        received.divide(reading.counter(first + RECEIVED_TIME)).value * reading.seconds_per_time_unit();
    for (std::size_t medium = 0; medium < reading.layout.path_columns; ++medium) {
        partial_paths.push_back(received.divide(reading.counter(first + RECEIVED_FIXED + medium)).value *
                                reading.scene.voxel_mm);
    }
}

Axis receiver_axis(const Reading& reading, ArrayBuilder& arrays) {
    std::vector<double> numbers(reading.layout.receivers);
    for (std::size_t receiver = 0; receiver < numbers.size(); ++receiver) {
        numbers[receiver] = reading.scene.receiver_number(receiver);
    }
    return arrays.scale("detector", "1", numbers);
}

std::vector<Signal> add_detectors(const Reading& reading, ArrayBuilder& arrays) {
    const TallyLayout& layout = reading.layout;
    const Axis detector = receiver_axis(reading, arrays);
    const Axis medium = arrays.scale("medium", "1", layout.path_columns, 1, 1);
    std::vector<Signal> signals;
    for (std::size_t row = 0; row < std::size_t{layout.channels} * layout.receivers; ++row) {
        const Signal& signal = signals.emplace_back(reading, row / layout.receivers, row % layout.receivers);
        arrays.by_channel<double>("detectors/signal", "1", {detector})[row] = signal.weight.value;
        arrays.by_channel<double>("detectors/signal_error", "1", {detector})[row] = signal.weight.error;
        arrays.by_channel<double>("detectors/mean_path", "mm", {detector})[row] = signal.mean_path.value;
        std::ranges::copy(signal.partial_paths,
                          arrays.by_channel<double>("detectors/partial_path", "mm", {detector, medium})
                              .subspan(row * medium.size)
                              .begin());
        add_curve(reading, signal, row, detector, arrays);
        if (layout.frequencies > 0) {
            add_modulation(reading, signal, row, detector, arrays);
        }
    }
    return signals;
}

}  // namespace mcsim
