#include "analysis/error_goal.hpp"

#include "analysis/detectors.hpp"
#include "analysis/readings.hpp"
#include "base/errors.hpp"
#include "base/platform/system.hpp"
#include "base/text.hpp"

namespace mcsim {
namespace {

constexpr std::uint64_t first_rung = 1 << 14;
/// Enough for a guided run to tell its error, so that it needs few looks: each takes as long as a million
/// photons on a GPU.
constexpr std::uint64_t first_guided_rung = 1 << 16;

double parse_error(const std::string& text) {
    std::string_view rest = text;
    double value = take_number(rest).value_or(0);
    value /= rest == "%" || rest == " %" ? 100 : 1;
    if (!(rest.empty() || rest == "%" || rest == " %") || !(value > 0 && value < 1)) {
        throw InputError(
            concat("--until-error ", text, ": give a relative error between 0 and 1, such as 1% or 0.01"));
    }
    return value;
}

/// Rungs are 4, 5, 6 and 7 times a power of two.
std::uint64_t rung_from(double photons) {
    const double step = std::exp2(std::floor(std::log2(photons)) - 2);
    return static_cast<std::uint64_t>(std::min(std::ceil(photons / step) * step, 0x1p62));
}

/// Every batch must have seen the subject, or their agreement means nothing.
std::optional<double> relative_error(const Denominator& light, const Batches& sums, std::uint32_t batches) {
    const Estimate estimate = light.divide(sums);
    const bool seen = std::all_of(sums.begin(), sums.begin() + batches, [](double sum) { return sum != 0; });
    return seen && estimate.value != 0 ? std::optional(estimate.error / std::abs(estimate.value))
                                       : std::nullopt;
}

template <class Inside>
Batches region_sums(const TallyView& view, std::size_t emitter, const Inside& inside) {
    const TallyLayout& layout = view.layout;
    std::vector<Batches> layers(view.scene.tally_size()[2]);
    view.for_each_layer(1, [&](std::size_t /*sheet*/, std::size_t z) {
        for (std::size_t sheet = emitter * layout.gates; sheet < (emitter + 1) * layout.gates; ++sheet) {
            view.visit_layer(view.tallies.volume, sheet, z, [&](const Bin& bin) {
                for (const Portion& portion : bin.portions) {
                    if (inside(bin.index, portion.label)) {
                        view.accumulate_length(layers[z], sheet, portion);
                    }
                }
            });
        }
    });
    Batches sums{};
    for (const Batches& layer : layers) {
        std::ranges::transform(sums, layer, sums.begin(), std::plus());
    }
    return sums;
}

/// Each is a relative error, or none where there is too little light to tell.
using Errors = std::vector<std::optional<double>>;

template <class Number>
std::optional<double> median_of(std::vector<Number> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return values.empty() ? std::nullopt : std::optional<double>(*middle);
}

/// The median over the pixels that have a tenth of the peak or more.
std::optional<double> median_pixel_error(const TallyView& view, std::size_t emitter) {
    const Denominator entered = view.entered(emitter);
    const std::vector<Batches> sums = pixel_sums(view, emitter);
    const auto size = [&](const Batches& sum) { return std::abs(entered.divide(sum).value); };
    const double peak = size(std::ranges::max(sums, {}, size));
    std::vector<double> errors;
    for (const Batches& sum : sums) {
        if (size(sum) > peak / 10) {
            errors.push_back(entered.divide(sum).error / size(sum));
        }
    }
    return median_of(std::move(errors));
}

/// The median over the voxels of tissue that light has reached, summed over the gates.
std::optional<double> median_voxel_error(const TallyView& view, std::size_t emitter) {
    const TallyLayout& layout = view.layout;
    const Denominator entered = view.entered_volume(emitter);
    const std::array size = view.scene.tally_size();
    std::vector<std::vector<float>> layers(size[2]);
    view.for_each_layer(1, [&](std::size_t /*sheet*/, std::size_t z) {
        std::vector<Batches> sums(std::size_t{size[0]} * size[1]);
        for (std::size_t gate = 0; gate < layout.gates; ++gate) {
            const std::size_t sheet = layout.volume_sheet(0, emitter, gate);
            view.visit_layer(view.tallies.volume, sheet, z, [&](const Bin& bin) {
                Batches& sum = sums[bin.index - z * sums.size()];
                std::ranges::transform(sum, view.length_in(sheet, bin), sum.begin(), std::plus());
            });
        }
        for (const Batches& sum : sums) {
            if (const Estimate fluence = entered.divide(sum); fluence.value != 0) {
                layers[z].push_back(static_cast<float>(fluence.error / std::abs(fluence.value)));
            }
        }
    });
    std::vector<float> errors;
    for (const std::vector<float>& layer : layers) {
        errors.insert(errors.end(), layer.begin(), layer.end());
    }
    return median_of(std::move(errors));
}

/// Of the bins from `curve_rise` to `curve_fall`.
void add_curve_errors(const TallyView& view, std::size_t emitter, std::size_t receiver, Errors& errors) {
    const Denominator entered = view.entered(emitter);
    const std::size_t first = view.layout.curve_counter(emitter, receiver);
    std::vector<double> values;
    for (std::size_t bin = 0; bin < view.layout.curve_bins; ++bin) {
        values.push_back(std::abs(entered.divide(view.counter(first + bin)).value));
    }
    const auto peak = static_cast<std::size_t>(std::ranges::max_element(values) - values.begin());
    for (std::size_t bin = 0; bin < values.size(); ++bin) {
        if (bin > peak && values[bin] < std::max(curve_fall * values[peak], least_share)) {
            return;
        }
        if (bin >= peak || values[bin] >= curve_rise * values[peak]) {
            errors.push_back(relative_error(entered, view.counter(first + bin), counter_batches));
        }
    }
}

/// A ring beyond the tissue has no light, and no error.
void add_ring_errors(const TallyView& view, std::size_t emitter, Errors& errors) {
    for (std::size_t ring = 0; ring < view.layout.rings; ++ring) {
        if (const std::size_t counter = view.layout.ring_counter(emitter) + ring;
            view.tallies.counters.total(counter) != 0) {
            errors.push_back(relative_error(view.entered(emitter), view.counter(counter), counter_batches));
        }
    }
}

void add_probe_errors(const TallyView& view, std::size_t emitter, Errors& errors) {
    for (const IsotropicProbe& probe : view.scene.probes) {
        const std::vector<ProbedVoxel> voxels = probed_voxels(view.scene, probe);
        Batches total{};
        for (std::size_t gate = 0; gate < view.layout.gates; ++gate) {
            accumulate(total, probed_fluence(view, voxels, emitter, gate));
        }
        errors.push_back(relative_error(view.entered_volume(emitter), total, view.layout.batches));
    }
}

/// One more than the relative scatter of an error that comes from so many independent sums.
double caution_for(double sums) {
    return 1 + 1 / std::sqrt(2 * (sums - 1));
}

Subject checked_subject(const Scene& scene, const std::string& given) {
    const std::string text = !given.empty()                                       ? given
                             : scene.is_guided()                                  ? scene.guide
                             : scene.detects()                                    ? "detectors"
                             : scene.camera.pixels() > 0                          ? "camera"
                             : !scene.probes.empty() && scene.has_volume_errors() ? "probes"
                                                                                  : "absorbed";
    try {
        Subject subject(text);
        if (subject.is_of_voxels() && !scene.has_volume_errors()) {
            throw InputError("it needs the volume's standard errors, which are off for this run");
        }
        subject.require_in(scene);
        return subject;
    } catch (const InputError& failure) {
        throw InputError(concat("--error-of ", text, ": ", failure.what()));
    }
}

}  // namespace

ErrorGoal::ErrorGoal(const Scene& scene, const std::string& error, const std::string& subject)
    : target_(parse_error(error)), subject_(checked_subject(scene, subject)), guided_(scene.is_guided()) {
    const TallyLayout layout(scene.at_wavelength(0));
    for (std::size_t receiver = 0; receiver < layout.receivers; ++receiver) {
        if (subject_.has_receiver(receiver)) {
            receivers_.push_back(receiver);
        }
    }
    // A guided run may have no ceiling, so it does not wait for a detector that no light can reach.
    receivers_ = scene.is_guided() ? subject_.lit_receivers(scene) : receivers_;
    const bool by_families = guided_ && subject_.kind == Subject::Kind::detectors;
    caution_ = caution_for(subject_.is_of_voxels() ? layout.batches
                           : by_families           ? counter_batches * FAMILY_COUNTERS
                                                   : counter_batches);
}

std::optional<double> ErrorGoal::measure(const Scene& one_stage, const Tallies& tallies) const {
    return largest_error(one_stage, tallies, 1);
}

std::optional<double> ErrorGoal::measure_to_stop(const Scene& one_stage, const Tallies& tallies) const {
    return largest_error(one_stage, tallies, caution_for(counter_batches) / caution_);
}

std::optional<double> ErrorGoal::largest_error(const Scene& one_stage, const Tallies& tallies,
                                               double bright_signal_factor) const {
    using enum Subject::Kind;
    if (one_stage.is_dark()) {
        return 0;
    }
    const TallyView view(one_stage, tallies);
    if (subject_.kind == absorbed) {
        return relative_error(view.drawn(), view.counter(kernel::COUNT_ABSORBED), counter_batches);
    }
    const auto inside = [&](std::size_t voxel, std::uint32_t label) {
        return subject_.has_tissue(*one_stage.volume, voxel, label);
    };
    Errors errors;
    for (std::size_t emitter = 0; emitter < view.layout.emitters; ++emitter) {
        if (subject_.kind == volume) {
            errors.push_back(median_voxel_error(view, emitter));
        } else if (subject_.kind == camera) {
            errors.push_back(median_pixel_error(view, emitter));
        } else if (subject_.kind == probes) {
            add_probe_errors(view, emitter, errors);
        } else if (subject_.kind == rings) {
            add_ring_errors(view, emitter, errors);
        } else if (subject_.is_of_voxels()) {
            errors.push_back(relative_error(view.entered_volume(emitter), region_sums(view, emitter, inside),
                                            view.layout.batches));
        }
        for (const std::size_t receiver : receivers_) {
            const Signal signal(view, emitter, receiver);
            const double error = signal.weight.error / std::abs(signal.weight.value) *
                                 (signal.has_family_error ? 1 : bright_signal_factor);
            errors.push_back(signal.is_trusted() ? std::optional(error) : std::nullopt);
            if (subject_.kind == curves) {
                add_curve_errors(view, emitter, receiver, errors);
            }
        }
    }
    return errors.empty() || std::ranges::count(errors, std::optional<double>()) > 0
               ? std::nullopt
               : *std::max_element(errors.begin(), errors.end());
}

bool ErrorGoal::is_met(std::optional<double> error) const {
    return error && *error * caution_ <= target_;
}

std::uint64_t ErrorGoal::next_look(std::uint64_t photons, std::optional<double> error) const {
    if (const std::uint64_t first = guided_ ? first_guided_rung : first_rung; photons < first) {
        return first;
    }
    // Errors fall as the root of the count. A plain run's long leap stops half way, since it rests on a rough
    // error.
    const double needed = error ? std::pow(*error * caution_ / target_, 2) : 4;
    return rung_from(static_cast<double>(photons) *
                     std::clamp(needed > 4 && !guided_ ? needed / 2 : needed, 1.01, 64.0));
}

}  // namespace mcsim
