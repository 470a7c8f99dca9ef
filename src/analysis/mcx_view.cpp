#include "analysis/mcx_view.hpp"

#include "analysis/sensitivities.hpp"

namespace mcsim {
namespace {

/// What turns the kernel's weights into the user's, for one channel.
double weight_scale(const Reading& reading, std::size_t channel) {
    const KernelLight& light = reading.light;
    return light.weight_scale * (light.pattern_scales.size() > 1 ? light.pattern_scales[channel] : 1);
}

float& value_at(McxResult& result, const Reading& reading, std::size_t part, std::size_t channel,
                std::size_t detector, std::size_t gate, std::size_t voxel) {
    const std::size_t source = result.patterns > 1 ? 0 : channel;
    const std::size_t sheet =
        ((part * result.sources + source) * result.detectors + detector) * reading.layout.gates + gate;
    return result
        .volume[(sheet * reading.scene.volume->voxels() + voxel) * result.patterns + (channel - source)];
}

void allocate(McxResult& result, const Reading& reading) {
    result.volume = Zeroed<float>(reading.scene.volume_values() * result.detectors * result.parts);
}

void fill_volume(McxResult& result, const Reading& reading) {
    const TallyLayout& layout = reading.layout;
    const Output& output = reading.scene.output;
    const Quantity quantity = reading.scene.recording.quantity;
    allocate(result, reading);
    reading.for_each_layer(
        std::size_t{layout.channels} * layout.gates, [&](std::size_t sheet, std::size_t z) {
            const std::size_t channel = sheet / layout.gates;
            const double raw = weight_scale(reading, channel);
            const double normalised = reading.unit_of(quantity) / reading.entered(channel).total();
            reading.visit_layer(reading.tallies.volume, sheet, z, [&](std::size_t voxel, std::size_t cell) {
                const bool tissue = reading.scene.volume->labels[voxel] != 0;
                const double sum = tissue               ? reading.raw(quantity, sheet, voxel, cell)
                                   : output.reflectance ? -reading.raw(Quantity::fluence, sheet, voxel, cell)
                                                        : 0;
                if (sum != 0) {
                    const bool normalise = output.normalise == 1 || (output.normalise == 2 && tissue);
                    value_at(result, reading, 0, channel, 0, sheet % layout.gates, voxel) =
                        stored(sum * (normalise ? normalised : raw));
                }
            });
        });
}

/// The receivers from `first` up to `end`, summed into one volume.
void fill_sensitivity(McxResult& result, const Reading& reading, std::size_t channel, std::size_t first,
                      std::size_t end) {
    const TallyLayout& layout = reading.layout;
    double weight = 0;
    for (std::size_t receiver = first; receiver < end; ++receiver) {
        weight += weight_in_window(reading, channel, receiver);
    }
    if (weight == 0) {
        return;
    }
    result.normalizer = 1 / (weight * weight_scale(reading, channel));
    const double factor = reading.scene.output.normalise != 0 ? 1 / weight : weight_scale(reading, channel);
    reading.for_each_layer(std::size_t{result.parts} * layout.gates, [&](std::size_t i, std::size_t z) {
        const std::size_t part = i / layout.gates;
        const double scale = factor * moment_scale(reading, part);
        for (std::size_t receiver = first; receiver < end; ++receiver) {
            const std::size_t sheet = layout.sensitivity_sheet(part, channel, receiver, i % layout.gates);
            reading.visit_layer(
                reading.tallies.sensitivity, sheet, z, [&](std::size_t voxel, std::size_t cell) {
                    value_at(result, reading, part, channel, result.detectors > 1 ? first : 0,
                             i % layout.gates, voxel) +=
                        stored(scale * to_double(reading.tallies.sensitivity.total(sheet * layout.grid.cells +
                                                                                   cell)));
                });
        }
    });
}

void fill_sensitivities(McxResult& result, const Reading& reading) {
    const TallyLayout& layout = reading.layout;
    const int chosen = reading.scene.recording.sensitivity_detector;
    result.parts = reading.scene.recording.quantity == Quantity::jacobian ? 1 : layout.moment_count;
    result.detectors = chosen < 0 ? layout.receivers : 1;
    allocate(result, reading);
    for (std::size_t channel = 0; channel < layout.channels; ++channel) {
        for (std::size_t detector = 0; detector < result.detectors; ++detector) {
            const std::size_t first = chosen > 0 ? chosen - 1 : detector;
            fill_sensitivity(result, reading, channel, first, chosen == 0 ? layout.receivers : first + 1);
        }
    }
}

}  // namespace

McxResult mcx_view(const Scene& scene, const Tallies& tallies, std::vector<TrajectoryPoint> trajectories) {
    const Reading reading(scene.at_wavelength(0), tallies);
    const double entered = reading.entered(0).total() * weight_scale(reading, 0);
    McxResult result{.patterns = scene.light.pattern_count,
                     .sources = scene.channels() / scene.light.pattern_count,
                     .normalizer = entered > 0 ? reading.unit_of(scene.recording.quantity) / entered : 1,
                     .photons = reading.arrived_photons(),
                     .detected = reading.photons_in(kernel::COUNT_DETECTED),
                     .records = tallies.records,
                     .trajectories = std::move(trajectories)};
    if (tallies.layout.moment_count > 0) {
        fill_sensitivities(result, reading);
    } else if (tallies.layout.quantities > 0) {
        fill_volume(result, reading);
    }
    return result;
}

}  // namespace mcsim
