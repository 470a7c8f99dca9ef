#include "analysis/energy.hpp"

#include <mutex>

namespace mcsim {
namespace {

Batches combined(Batches first, const Batches& second, double factor = 1) {
    for (std::size_t batch = 0; batch < first.size(); ++batch) {
        first[batch] += factor * second[batch];
    }
    return first;
}

/// By label from 1. Threads add integers, so their order changes no bit.
std::vector<Batches> absorbed_by_label(const Reading& reading, std::size_t channel) {
    const TallyLayout& layout = reading.layout;
    std::vector<Sum> totals(std::size_t{layout.path_columns} * layout.batches);
    std::mutex mutex;
    reading.for_each_layer(layout.gates, [&](std::size_t gate, std::size_t z) {
        const std::size_t sheet = layout.volume_sheet(0, channel, gate);
        std::map<std::uint32_t, Batches> layer;
        std::pair<const std::uint32_t, Batches>* last = nullptr;
        reading.visit_layer(reading.tallies.volume, sheet, z, [&](std::size_t voxel, std::size_t cell) {
            if (const std::uint32_t label = reading.scene.volume->labels[voxel]; label != 0) {
                last = last != nullptr && last->first == label ? last : &*layer.try_emplace(label).first;
                reading.accumulate_absorbed(last->second, sheet, voxel, cell);
            }
        });
        const std::lock_guard lock(mutex);
        for (const auto& [label, batches] : layer) {
            for (std::size_t batch = 0; batch < layout.batches; ++batch) {
                totals[std::size_t{label - 1} * layout.batches + batch] +=
                    static_cast<Sum>(batches[batch] / sum_unit);
            }
        }
    });
    std::vector<Batches> absorbed(layout.path_columns);
    for (std::size_t i = 0; i < totals.size(); ++i) {
        absorbed[i / layout.batches][i % layout.batches] = to_double(totals[i]);
    }
    return absorbed;
}

/// What one unit of normalised fluence, and of energy absorbed in a voxel, comes to.
struct DoseScale {
    explicit DoseScale(const Reading& reading) {
        const Light& light = reading.scene.light;
        const double entering = (light.power_mw + light.pulse_energy_mj) * reading.entered_share();
        fluence = entering * 100 / reading.face_area_mm2();
        absorbed = entering / (reading.face_area_mm2() * reading.scene.voxel_mm);  // mW/mm^3 is W/cm^3
        fluence_units = light.power_mw > 0 ? "mW/cm^2" : "mJ/cm^2";
        absorbed_units = light.power_mw > 0 ? "W/cm^3" : "J/cm^3";
    }

    double fluence, absorbed;
    std::string fluence_units, absorbed_units;
};

/// Fluence and absorbed energy in one voxel over all gates.
std::pair<Estimate, Estimate> dose_at(const Reading& reading, const Denominator& entered, std::size_t channel,
                                      std::size_t voxel, std::size_t cell) {
    Batches fluence{};
    Batches absorbed{};
    for (std::size_t gate = 0; gate < reading.layout.gates && reading.scene.volume->labels[voxel] != 0;
         ++gate) {
        const std::size_t sheet = reading.layout.volume_sheet(0, channel, gate);
        accumulate(fluence, reading.tallies.volume, sheet * reading.layout.grid.cells + cell);
        reading.accumulate_absorbed(absorbed, sheet, voxel, cell);
    }
    return {entered.divide(fluence), entered.divide(absorbed)};
}

/// In the column of voxels that the middle of each beam enters, along the grid's nearest axis.
void add_depth_profiles(const Reading& reading, const DoseScale& scale, ArrayBuilder& arrays) {
    const Scene& scene = reading.scene;
    const Volume& volume = *scene.volume;
    const Axis depth =
        arrays.scale("depth", "mm", volume.size[reading.beam.axis], scene.voxel_mm / 2, scene.voxel_mm);
    const auto profile = [&](const std::string& path, const std::string& units, std::size_t place,
                             Estimate estimate) {
        arrays.by_channel(path, units, {depth})[place] = stored(estimate.value);
        if (reading.layout.batches > 1) {
            arrays.by_channel(path + "_error", units, {depth})[place] = stored(estimate.error);
        }
    };
    const std::vector<Source> sources = scene.active_sources();
    for (std::size_t channel = 0; channel < reading.layout.channels; ++channel) {
        const BeamAxis beam = beam_axis(scene, sources[std::min(channel, sources.size() - 1)]);
        const auto first = static_cast<std::int64_t>(beam.voxel);
        std::array<std::int64_t, 3> at{first % volume.size[0], first / volume.size[0] % volume.size[1],
                                       first / volume.size[0] / volume.size[1]};
        for (std::size_t step = 0;
             beam.hits && step < depth.size && at[beam.axis] >= 0 && at[beam.axis] < volume.size[beam.axis];
             ++step, at[beam.axis] += beam.forward ? 1 : -1) {
            const auto [fluence, absorbed] =
                dose_at(reading, reading.entered_volume(channel), channel, volume.index(at[0], at[1], at[2]),
                        reading.layout.grid.index(at[0], at[1], at[2]));
            profile("dose/fluence_by_depth", scale.fluence_units, channel * depth.size + step,
                    fluence * scale.fluence);
            profile("dose/absorbed_by_depth", scale.absorbed_units, channel * depth.size + step,
                    absorbed * scale.absorbed);
        }
    }
}

}  // namespace

EnergyBalance::EnergyBalance(const Reading& reading) {
    using namespace kernel;
    const Denominator drawn = reading.drawn();
    const auto leaving = [&](int face) {
        return drawn.divide(combined(reading.counter(COUNT_FACE + face), reading.counter(COUNT_VOID + face)));
    };
    specular = drawn.divide(reading.counter(COUNT_SPECULAR));
    missed = drawn.divide(reading.counter(COUNT_MISSED));
    absorbed = drawn.divide(reading.counter(COUNT_ABSORBED));
    escaped = drawn.divide(reading.counter(COUNT_FACE, 12));
    expired = drawn.divide(reading.counter(COUNT_EXPIRED));
    roulette = drawn.divide(
        combined(reading.counter(COUNT_ROULETTE_LOSS), reading.counter(COUNT_ROULETTE_GAIN), -1));
    for (std::size_t face = 0; face < faces.size(); ++face) {
        faces[face] = drawn.divide(reading.counter(COUNT_FACE + face));
    }
    reflected = leaving(reading.beam.near_face());
    transmitted = leaving(reading.beam.far_face());
    absorbed_of_entered =
        Denominator(reading.counter(COUNT_ENTERED), counter_batches).divide(reading.counter(COUNT_ABSORBED));
}

std::vector<Estimate> add_absorbed_by_medium(const Reading& reading, ArrayBuilder& arrays) {
    const TallyLayout& layout = reading.layout;
    const Axis medium = arrays.scale("medium", "1", layout.path_columns, 1, 1);
    const auto values = arrays.by_channel<double>("media/absorbed", "1", {medium});
    const auto errors = layout.batches > 1 ? arrays.by_channel<double>("media/absorbed_error", "1", {medium})
                                           : std::span<double>();
    std::vector<Batches> together(medium.size);
    Batches entered{};
    for (std::size_t channel = 0; channel < layout.channels; ++channel) {
        const std::vector<Batches> absorbed = absorbed_by_label(reading, channel);
        entered = combined(entered, reading.entered_batches(channel));
        for (std::size_t i = 0; i < medium.size; ++i) {
            const Estimate share = reading.entered_volume(channel).divide(absorbed[i]);
            values[channel * medium.size + i] = share.value;
            if (!errors.empty()) {
                errors[channel * medium.size + i] = share.error;
            }
            together[i] = combined(together[i], absorbed[i]);
        }
    }
    const Denominator all_entered(entered, layout.batches);
    const double entered_share = reading.entered_share();
    std::vector<Estimate> shares;
    shares.reserve(together.size());
    for (const Batches& absorbed : together) {
        shares.push_back(all_entered.divide(absorbed) * entered_share);
    }
    return shares;
}

void add_doses(const Reading& reading, ArrayBuilder& arrays) {
    const TallyLayout& layout = reading.layout;
    const DoseScale scale(reading);
    const auto fluence =
        arrays.by_channel("dose/fluence", scale.fluence_units, {arrays.z, arrays.y, arrays.x});
    const auto absorbed =
        arrays.by_channel("dose/absorbed", scale.absorbed_units, {arrays.z, arrays.y, arrays.x});
    const Volume& volume = *reading.scene.volume;
    reading.for_each_layer(layout.channels, [&](std::size_t channel, std::size_t z) {
        const double entered = reading.entered(channel).total();
        for (std::size_t sheet = channel * layout.gates; sheet < (channel + 1) * layout.gates; ++sheet) {
            reading.visit_layer(reading.tallies.volume, sheet, z, [&](std::size_t voxel, std::size_t cell) {
                if (volume.labels[voxel] != 0 && entered > 0) {
                    const std::size_t place = channel * volume.voxels() + voxel;
                    fluence[place] +=
                        stored(reading.raw(Quantity::fluence, sheet, voxel, cell) / entered * scale.fluence);
                    absorbed[place] +=
                        stored(reading.raw(Quantity::energy, sheet, voxel, cell) / entered * scale.absorbed);
                }
            });
        }
    });
    add_depth_profiles(reading, scale, arrays);
}

}  // namespace mcsim
