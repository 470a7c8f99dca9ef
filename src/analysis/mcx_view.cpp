#include "analysis/mcx_view.hpp"

#include "analysis/adjoint.hpp"
#include "analysis/sensitivities.hpp"

namespace mcsim {
namespace {

/// What turns the kernel's weights into the user's, for one emitter.
double weight_scale(const TallyView& view, std::size_t emitter) {
    const KernelLight& light = view.light;
    return light.weight_scale * (light.pattern_scales.size() > 1 ? light.pattern_scales[emitter] : 1);
}

float& value_at(McxResult& result, const TallyView& view, std::size_t part, std::size_t emitter,
                std::size_t detector, std::size_t gate, std::size_t voxel) {
    const std::size_t source = result.patterns > 1 ? 0 : emitter;
    const std::size_t sheet =
        ((part * result.sources + source) * result.detectors + detector) * view.layout.gates + gate;
    return result.volume[(sheet * view.scene.tally_bins() + voxel) * result.patterns + (emitter - source)];
}

void allocate(McxResult& result, const TallyView& view) {
    result.volume = Zeroed<float>(view.scene.volume_values() * result.detectors * result.parts);
}

void fill_volume(McxResult& result, const TallyView& view) {
    const TallyLayout& layout = view.layout;
    const Output& output = view.scene.output;
    const Quantity quantity = view.scene.recording.quantity;
    const bool is_fluence = quantity == Quantity::fluence || quantity == Quantity::fluence_rate;
    result.parts = layout.has_complex ? 2 : 1;
    allocate(result, view);
    const std::size_t sheets = std::size_t{layout.emitters} * layout.gates;
    view.for_each_layer(sheets * result.parts, [&](std::size_t i, std::size_t z) {
        const std::size_t sheet = i % sheets;
        const std::size_t part = i / sheets;
        const std::size_t summed = sheet + (layout.has_complex ? layout.complex_sheet(part) : 0);
        const std::size_t emitter = sheet / layout.gates;
        const double raw = weight_scale(view, emitter);
        const double normalised = view.unit_of(quantity) / view.entered(emitter).total();
        view.visit_layer(view.tallies.volume, sheet, z, [&](const Bin& bin) {
            const bool tissue = std::ranges::any_of(bin.portions, &Portion::label);
            const bool normalise = output.normalise == 1 || (output.normalise == 2 && tissue);
            const double sum = tissue ? (normalise ? view.per_unit_voxel(quantity, summed, bin)
                                                   : view.raw(quantity, summed, bin))
                               : output.reflectance && !view.scene.bins && part == 0
                                   ? -view.escaped_into(sheet, bin) /
                                         (normalise && is_fluence ? view.cross_section(bin.index) : 1)
                                   : 0;
            if (sum != 0) {
                value_at(result, view, part, emitter, 0, sheet % layout.gates, bin.index) =
                    stored(sum * (normalise ? normalised : raw));
            }
        });
    });
}

/// The receivers from `first` up to `end`, summed into one volume.
void fill_sensitivity(McxResult& result, const TallyView& view, std::size_t emitter, std::size_t first,
                      std::size_t end) {
    const TallyLayout& layout = view.layout;
    double weight = 0;
    for (std::size_t receiver = first; receiver < end; ++receiver) {
        weight += weight_in_window(view, emitter, receiver);
    }
    if (weight == 0) {
        return;
    }
    result.normalizer = 1 / (weight * weight_scale(view, emitter));
    const double factor = view.scene.output.normalise != 0 ? 1 / weight : weight_scale(view, emitter);
    view.for_each_layer(std::size_t{result.parts} * layout.gates, [&](std::size_t i, std::size_t z) {
        const std::size_t part = i / layout.gates;
        const double scale = factor * moment_scale(view, part);
        for (std::size_t receiver = first; receiver < end; ++receiver) {
            const std::size_t sheet = layout.sensitivity_sheet(part, emitter, receiver, i % layout.gates);
            view.visit_layer(view.tallies.sensitivity, sheet, z, [&](const Bin& bin) {
                value_at(result, view, part, emitter, result.detectors > 1 ? first : 0, i % layout.gates,
                         bin.index) +=
                    stored(scale * to_double(view.total_in(view.tallies.sensitivity, sheet, bin)));
            });
        }
    });
}

void fill_sensitivities(McxResult& result, const TallyView& view) {
    const TallyLayout& layout = view.layout;
    const int chosen = view.scene.recording.sensitivity_detector;
    result.parts = view.scene.recording.quantity == Quantity::jacobian ? 1 : layout.moment_count;
    result.detectors = chosen < 0 ? layout.receivers : 1;
    allocate(result, view);
    for (std::size_t emitter = 0; emitter < layout.emitters; ++emitter) {
        for (std::size_t detector = 0; detector < result.detectors; ++detector) {
            const std::size_t first = chosen > 0 ? chosen - 1 : detector;
            fill_sensitivity(result, view, emitter, first, chosen == 0 ? layout.receivers : first + 1);
        }
    }
}

}  // namespace

McxResult mcx_view(const Scene& scene, const Tallies& tallies, std::vector<TrajectoryPoint> trajectories) {
    const TallyView view(scene.at_stage(0), tallies);
    const double entered = view.entered(0).total() * weight_scale(view, 0);
    McxResult result{.patterns = scene.light.pattern_count,
                     .sources = scene.emitters() / scene.light.pattern_count,
                     .normalizer = entered > 0 ? view.unit_of(scene.recording.quantity) / entered : 1,
                     .photons = view.arrived_photons(),
                     .detected = view.photons_in(kernel::COUNT_DETECTED),
                     .records = tallies.records,
                     .trajectories = std::move(trajectories)};
    if (tallies.layout.moment_count > 0) {
        fill_sensitivities(result, view);
    } else if (tallies.layout.quantities > 0) {
        fill_volume(result, view);
    }
    if (scene.recording.adjoint != 0) {
        const std::span<const float> parts = result.volume;
        for (AdjointMap& map : adjoint_maps(
                 view.scene, {parts.first(scene.volume_values()), parts.subspan(scene.volume_values())})) {
            result.adjoint.push_back(std::move(map.values));
        }
    }
    return result;
}

}  // namespace mcsim
