#include "analysis/volumes.hpp"

#include <atomic>
#include <numbers>

#include "base/digest.hpp"

namespace mcsim {
namespace {

/// The light that reached the layer beyond one face of the box.
void add_face(const TallyView& view, std::size_t face, ArrayBuilder& arrays) {
    const TallyLayout& layout = view.layout;
    const std::array<Axis, 3> axes{arrays.x, arrays.y, arrays.z};
    const std::size_t normal = face % 3;
    const std::size_t fast = normal == 0 ? 1 : 0;
    const std::size_t slow = normal == 2 ? 1 : 2;
    auto value = arrays
                     .by_emitter(std::string("escape/") + face_names[face], "1/mm^2",
                                 {arrays.time, axes[slow], axes[fast]})
                     .begin();
    std::array<std::int64_t, 3> at{};
    at[normal] = face < 3 ? -1 : static_cast<std::int64_t>(axes[normal].size);
    for (std::size_t sheet = 0; sheet < std::size_t{layout.emitters} * layout.gates; ++sheet) {
        const double light = view.entered(sheet / layout.gates).total() * view.scene.grid.face_area_mm2();
        for (at[slow] = 0; at[slow] < static_cast<std::int64_t>(axes[slow].size); ++at[slow]) {
            for (at[fast] = 0; at[fast] < static_cast<std::int64_t>(axes[fast].size); ++at[fast], ++value) {
                const Sum sum = view.tallies.volume.total(sheet * layout.sheet_cells +
                                                          layout.grid.index(at[0], at[1], at[2]));
                if (sum != 0) {
                    const Vec3 edges = view.scene.grid.voxel_size(at);
                    *value = stored(to_double(sum) / (light * edges[fast] * edges[slow]));
                }
            }
        }
    }
}

/// The real or the imaginary part of the modulated fluence.
std::span<const float> add_complex_part(const TallyView& view, std::size_t part, ArrayBuilder& arrays) {
    const TallyLayout& layout = view.layout;
    const std::string path = part == 0 ? "fluence_real" : "fluence_imaginary";
    const Axes axes = arrays.over_bins({arrays.time});
    const auto values = arrays.by_emitter(path, "1/mm^2", axes);
    const auto errors =
        layout.batches > 1 ? arrays.by_emitter(path + "_error", "1/mm^2", axes) : std::span<float>();
    view.for_each_layer(std::size_t{layout.emitters} * layout.gates, [&](std::size_t sheet, std::size_t z) {
        const Denominator entered = view.entered_volume(sheet / layout.gates);
        view.visit_layer(view.tallies.volume, layout.complex_sheet(part) + sheet, z, [&](const Bin& bin) {
            const Estimate value = entered.divide(view.length_in(layout.complex_sheet(part) + sheet, bin)) *
                                   (bin.tissue > 0 ? 1 / (bin.tissue * view.scene.grid.face_area_mm2()) : 0);
            values[sheet * view.scene.tally_bins() + bin.index] = stored(value.value);
            if (!errors.empty()) {
                errors[sheet * view.scene.tally_bins() + bin.index] = stored(value.error);
            }
        });
    });
    return values;
}

std::span<float> quantity_array(Quantity quantity, bool is_uneven, const Axes& axes, ArrayBuilder& arrays) {
    switch (quantity) {
        case Quantity::fluence_rate:
            return arrays.by_emitter("fluence_rate", "1/(mm^2 s)", axes);
        case Quantity::energy:
            return arrays.by_emitter("absorbed_energy", "1", axes);
        case Quantity::length:
            return arrays.by_emitter("weighted_length", is_uneven ? "mm" : "voxel", axes);
        default:
            return {};
    }
}

}  // namespace

VolumeParts add_volumes(const TallyView& view, bool with_quantity, ArrayBuilder& arrays) {
    const TallyLayout& layout = view.layout;
    const TileSums& sums = view.tallies.volume;
    const Quantity quantity = with_quantity ? view.scene.recording.quantity : Quantity::fluence;
    const Axes axes = arrays.over_bins({arrays.time});
    const auto fluence = arrays.by_emitter("fluence", "1/mm^2", axes);
    const auto errors =
        layout.batches > 1 ? arrays.by_emitter("fluence_error", "1/mm^2", axes) : std::span<float>();
    const auto asked = quantity_array(quantity, view.scene.grid.is_uneven(), axes, arrays);
    const bool any_inner = !view.scene.bins && std::ranges::any_of(view.counter(kernel::COUNT_VOID, 6),
                                                                   [](double sum) { return sum != 0; });
    const auto inner = any_inner ? arrays.by_emitter("escape/inner", "1/mm^2", axes) : std::span<float>();
    const double per_area = 1 / view.scene.grid.face_area_mm2();

    const auto fill_layer = [&](std::size_t sheet, std::size_t z) {
        const std::size_t emitter = sheet / layout.gates;
        const Denominator entered = view.entered_volume(emitter);
        view.visit_layer(sums, sheet, z, [&](const Bin& bin) {
            const std::size_t place = sheet * view.scene.tally_bins() + bin.index;
            if (const double escaped = any_inner ? view.escaped_into(sheet, bin) : 0; escaped != 0) {
                inner[place] = stored(escaped / entered.total() * per_area / view.cross_section(bin.index));
            }
            const Sum total = view.total_in(sums, sheet, bin);
            if (total == 0) {
                return;
            }
            const double per_tissue = bin.tissue > 0 ? per_area / bin.tissue : 0;
            fluence[place] = stored(to_double(total) / entered.total() * per_tissue);
            if (!errors.empty()) {
                errors[place] = stored(entered.divide(view.length_in(sheet, bin)).error * per_tissue);
            }
            if (!asked.empty()) {
                asked[place] = stored(view.per_unit_voxel(quantity, sheet, bin) * view.unit_of(quantity) /
                                      entered.total());
            }
        });
    };
    view.for_each_layer(std::size_t{layout.emitters} * layout.gates, fill_layer);
    return layout.has_complex
               ? VolumeParts{add_complex_part(view, 0, arrays), add_complex_part(view, 1, arrays)}
               : VolumeParts{fluence};
}

void add_tissue_fractions(const Scene& scene, ArrayBuilder& arrays) {
    const Volume& volume = *scene.volume;
    if (!scene.bins && scene.surfaces != Surfaces::smooth && !volume.is_split()) {
        return;
    }
    const auto fractions = arrays.whole("tissue_fraction", "1", arrays.over_bins({}));
    if (const auto& bins = scene.bins) {
        const auto volumes = arrays.whole("bin_volume", "mm^3", arrays.over_bins({}));
        for (std::size_t bin = 0; bin < fractions.size(); ++bin) {
            fractions[bin] = static_cast<float>(bins->tissue_volumes[bin] / bins->volumes[bin]);
            volumes[bin] = static_cast<float>(bins->volumes[bin] * scene.grid.voxel_volume_mm3());
        }
        return;
    }
    parallel_for(fractions.size(), 1 << 18, [&](std::size_t begin, std::size_t end) {
        for (std::size_t voxel = begin; voxel < end; ++voxel) {
            fractions[voxel] = volume.labels[voxel] != 0 ? 1 : 0;
        }
    });
    for (std::size_t part = 0; volume.cuts && part < volume.cuts->parts.size(); ++part) {
        const auto [voxel, label, share] = volume.cuts->parts[part];
        fractions[voxel] += share * static_cast<float>((label != 0 ? 1 : 0) -
                                                       (label == 0 || volume.labels[voxel] != 0 ? 1 : 0));
    }
}

void add_escaping_light(const TallyView& view, ArrayBuilder& arrays) {
    for (std::size_t face = 0; face < 6; ++face) {
        add_face(view, face, arrays);
    }
}

void add_rings(const TallyView& view, ArrayBuilder& arrays) {
    const TallyLayout& layout = view.layout;
    const double width = view.scene.grid.mm(view.scene.rings.width);
    const Axis distance = arrays.scale("distance", "mm", layout.rings, width / 2, width);
    const auto values = arrays.by_emitter("reflectance", "1/mm^2", {distance});
    const auto errors = arrays.by_emitter("reflectance_error", "1/mm^2", {distance});
    const int flat = view.scene.volume->flat_axis();
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::size_t emitter = i / layout.rings;
        const std::size_t ring = i % layout.rings;
        const double area = flat >= 0 ? 2 * width * view.scene.grid.mm(view.scene.grid.thickness(flat, 0))
                                      : std::numbers::pi * width * width * static_cast<double>(2 * ring + 1);
        const Estimate share =
            view.entered(emitter).divide(view.counter(layout.ring_counter(emitter) + ring));
        values[i] = stored(share.value / area);
        errors[i] = stored(share.error / area);
    }
}

std::uint64_t tally_hash(const Tallies& tallies) {
    const TallyLayout& layout = tallies.layout;
    const TileSums& sums = layout.quantities > 0 ? tallies.volume : tallies.counters;
    const std::size_t cells =
        layout.quantities > 0 ? layout.volume_sheet(1, 0, 0) * layout.sheet_cells : tile_cells;
    std::atomic<std::uint64_t> hash = 0;  // a sum over cells, so their order is free
    parallel_for(cells / tile_cells, 512, [&](std::size_t begin, std::size_t end) {
        std::uint64_t part = 0;
        for (std::size_t tile = begin; tile < end; ++tile) {
            for (std::size_t cell = tile * tile_cells;
                 sums.tile(tile) != nullptr && cell < (tile + 1) * tile_cells; ++cell) {
                if (const Sum sum = sums.total(cell); sum != 0) {
                    part += Digest()
                                .add_word(cell)
                                .add_word(static_cast<std::uint64_t>(sum))
                                .add_word(static_cast<std::uint64_t>(sum >> 64))
                                .value();
                }
            }
        }
        hash += part;
    });
    return hash;
}

}  // namespace mcsim
