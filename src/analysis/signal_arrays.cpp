#include "analysis/signal_arrays.hpp"

#include <complex>
#include <numbers>

#include "analysis/response.hpp"

namespace mcsim {
namespace {

/// Writes one signal's part of each array.
class SignalWriter {
public:
    SignalWriter(const TallyView& view, const Signal& signal, ArrayBuilder& arrays)
        : view_(view),
          layout_(view.layout),
          signal_(signal),
          arrays_(arrays),
          entered_(view.entered(signal.emitter)),
          received_(view.counter(layout_.receiver_counter(signal.emitter, signal.receiver) +
                                 kernel::RECEIVED_WEIGHT),
                    counter_batches) {}

    void add_totals(const Axis& medium) {
        add("signal", "1", {}, {signal_.weight});
        add("mean_path", "mm", {}, {signal_.mean_path});
        add("mean_time", "s", {}, {signal_.mean_time});
        add("partial_path", "mm", {medium}, signal_.partial_paths);
    }

    void add_curves(const Axis& time, const std::optional<Blur>& blur) {
        std::vector<Batches> bins;
        for (std::size_t bin = 0; bin < time.size; ++bin) {
            bins.push_back(view_.counter(layout_.curve_counter(signal_.emitter, signal_.receiver) + bin));
        }
        add("curve", "1", {time}, divided(bins, entered_));
        if (blur) {
            add("convolved_curve", "1", {time}, divided(blur->applied_to(bins), entered_));
        }
    }

    /// To first order it strays as the mean of t^2 - 2 <t> t does.
    void add_variance() {
        const Scene& scene = view_.scene;
        const double end = std::min(scene.time.end(), scene.longest_flight());
        const double mean = signal_.mean_time.value;
        const Batches times = view_.counter(layout_.receiver_counter(signal_.emitter, signal_.receiver) +
                                            kernel::RECEIVED_TIME);
        const Batches squares = view_.counter(layout_.time_square_counter(signal_.emitter, signal_.receiver));
        const Estimate spread =
            received_.divide(mixed(squares, end * end, times, -2 * mean * scene.grid.seconds(1)));
        add("time_variance", "s^2", {}, {{std::max(spread.value + mean * mean, 0.0), spread.error}});
    }

    /// The amplitude strays with the sum along its own direction in the plane, and the phase across it.
    void add_modulation(const Axis& frequency) {
        std::vector<Estimate> amplitudes;
        std::vector<Estimate> phases;
        for (std::size_t i = 0; i < frequency.size; ++i) {
            const std::size_t counter = layout_.frequency_counter(signal_.emitter, signal_.receiver) + 2 * i;
            const Batches cosines = view_.counter(counter);
            const Batches sines = view_.counter(counter + 1);
            const std::complex sum(entered_.divide(cosines).value, entered_.divide(sines).value);
            const double size = std::abs(sum);
            const std::complex way = size > 0 ? sum / size : 0;
            amplitudes.push_back(
                {size, entered_.divide(mixed(cosines, way.real(), sines, way.imag())).error});
            phases.push_back(
                {std::arg(sum) + (std::arg(sum) < 0 ? 2 * std::numbers::pi : 0),
                 size > 0 ? entered_.divide(mixed(cosines, -way.imag(), sines, way.real())).error / size
                          : 0});
        }
        add("amplitude", "1", {frequency}, amplitudes);
        add("phase", "rad", {frequency}, phases);
    }

    void add_stokes(const Axis& stokes) {
        std::size_t counter = layout_.stokes_counter(signal_.emitter, signal_.receiver);
        for (const char* name : {"stokes", "stokes_xy"}) {
            std::vector<Estimate> numbers{signal_.weight};
            while (numbers.size() < stokes.size) {
                numbers.push_back(entered_.divide(view_.counter(counter++)));
            }
            add(name, "1", {stokes}, numbers);
        }
    }

    void add_correlation(const Axis& delay) {
        std::vector<Batches> sums;
        for (std::size_t i = 0; i < delay.size; ++i) {
            sums.push_back(view_.counter(layout_.delay_counter(signal_.emitter, signal_.receiver) + i));
        }
        add("g1", "1", {delay}, divided(sums, received_));
    }

private:
    static Batches mixed(const Batches& first, double first_factor, const Batches& second,
                         double second_factor) {
        Batches sum{};
        std::ranges::transform(first, second, sum.begin(),
                               [&](double a, double b) { return a * first_factor + b * second_factor; });
        return sum;
    }

    static std::vector<Estimate> divided(const std::vector<Batches>& sums, const Denominator& denominator) {
        std::vector<Estimate> ratios(sums.size());
        std::ranges::transform(sums, ratios.begin(),
                               [&](const Batches& sum) { return denominator.divide(sum); });
        return ratios;
    }

    void add(const std::string& name, const std::string& units, const Axes& axes,
             const std::vector<Estimate>& values) {
        for (const auto& [ending, part] : {std::pair("", &Estimate::value), {"_error", &Estimate::error}}) {
            std::ranges::transform(
                values,
                arrays_.by_signal(name + ending, units, axes, signal_.emitter, signal_.receiver).begin(),
                part);
        }
    }

    const TallyView& view_;
    const TallyLayout& layout_;
    const Signal& signal_;
    ArrayBuilder& arrays_;
    Denominator entered_, received_;
};

}  // namespace

std::vector<Signal> add_signals(const TallyView& view, ArrayBuilder& arrays) {
    const TallyLayout& layout = view.layout;
    const Scene& scene = view.scene;
    const double width = (scene.time.end() - scene.time.start) / layout.curve_bins;
    const Axis time = arrays.scale("curve_time", "s", layout.curve_bins, scene.time.start + width / 2, width);
    const Axis medium = arrays.scale("medium", "1", layout.path_columns, 1, 1);
    const Axis frequency =
        layout.frequencies > 0 ? arrays.scale("frequency", "Hz", scene.light.frequencies) : Axis();
    const Axis delay = layout.delays > 0 ? arrays.scale("delay", "s", scene.delays) : Axis();
    const auto blur = scene.response ? std::optional(Blur(scene.response, width, time.size)) : std::nullopt;
    if (blur) {
        const auto reach = static_cast<std::int64_t>(time.size);
        const auto shares = arrays.whole<double>(
            "response", "1",
            {arrays.scale("lag", "s", 2 * time.size + 1, -width * static_cast<double>(reach), width)});
        for (const auto& [move, share] : blur->moves()) {
            shares[move + reach] = share;
        }
    }
    const std::vector<double> doses =
        scene.light.has_dose() ? view.entered_doses() : std::vector<double>(layout.emitters);
    std::vector<Signal> signals;
    for (std::size_t row = 0; row < std::size_t{layout.emitters} * layout.receivers; ++row) {
        SignalWriter writer(view, signals.emplace_back(view, row / layout.receivers, row % layout.receivers),
                            arrays);
        signals.back().entered_dose = doses[row / layout.receivers];
        writer.add_totals(medium);
        writer.add_curves(time, blur);
        if (layout.stokes_counters > 0) {
            writer.add_stokes({"iquv", 4});
        }
        if (layout.time_squares > 0) {
            writer.add_variance();
        }
        if (frequency.size > 0) {
            writer.add_modulation(frequency);
        }
        if (delay.size > 0) {
            writer.add_correlation(delay);
        }
    }
    return signals;
}

void add_channel_table(const Scene& scene, const std::vector<Signal>& signals, ArrayBuilder& arrays) {
    const std::vector<Channel>& pairs = scene.channels->pairs;
    const Axis channel = arrays.scale("channel", "1", pairs.size(), 1, 1);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        arrays.whole<std::uint32_t>("channels/source", "1", {channel})[i] = pairs[i].source + 1;
        arrays.whole<std::uint32_t>("channels/detector", "1", {channel})[i] = pairs[i].detector + 1;
        arrays.whole<double>("channels/distance", "mm", {channel})[i] = signals[i].distance.value_or(0);
        for (const auto& [name, position] :
             {std::pair("channels/source_position", scene.light.sources[pairs[i].source].position),
              {"channels/detector_position", scene.detectors[pairs[i].detector].position}}) {
            std::ranges::copy(scene.grid.to_mm(position),
                              &arrays.whole<double>(name, "mm", {channel, {"xyz", 3}})[3 * i]);
        }
    }
}

}  // namespace mcsim
