#include "analysis/readings.hpp"

#include "analysis/doses.hpp"

namespace mcsim {

std::vector<Reading> add_images(const TallyView& view, ArrayBuilder& arrays) {
    const TallyLayout& layout = view.layout;
    const Camera& camera = view.scene.camera;
    const double width = view.scene.grid.mm(camera.width) / camera.columns;
    const double height = view.scene.grid.mm(camera.height) / camera.rows;
    const Axes axes{arrays.time,
                    arrays.scale("camera_y", "mm", camera.rows, (camera.rows - 1) * height / 2, -height),
                    arrays.scale("camera_x", "mm", camera.columns, (camera.columns - 1) * -width / 2, width)};
    const std::size_t size = layout.gates * layout.pixels;
    std::vector<Reading> readings;
    for (std::size_t emitter = 0; emitter < layout.emitters; ++emitter) {
        const Denominator entered = view.entered(emitter);
        for (std::size_t image = 0; image < layout.images; ++image) {
            const std::string path = std::array{"camera/image", "camera/q", "camera/u", "camera/v"}[image];
            // The kernel's e2 follows the grid's hand, and reversing it negates U and V.
            const double hand = image >= 2 && view.scene.grid.is_mirrored() ? -1 : 1;
            const auto values = arrays.by_emitter(path, "1/mm^2", axes).subspan(emitter * size, size);
            const auto errors =
                arrays.by_emitter(path + "_error", "1/mm^2", axes).subspan(emitter * size, size);
            for (std::size_t i = 0; i < size; ++i) {
                const Estimate light =
                    entered.divide(view.counter(layout.image_counter(emitter, image) + i)) *
                    (1 / (width * height));
                values[i] = stored(hand * light.value);
                errors[i] = stored(light.error);
            }
        }
        readings.push_back({view.scene.source_number(emitter), 0,
                            entered.divide(view.counter(layout.image_counter(emitter, 0), size))});
    }
    return readings;
}

Batches probed_fluence(const TallyView& view, std::span<const ProbedVoxel> voxels, std::size_t emitter,
                       std::size_t gate) {
    Batches fluence{};
    for (const auto& [voxel, share] : voxels) {
        accumulate(fluence, view.fluence_in(view.layout.volume_sheet(0, emitter, gate), voxel),
                   share / view.scene.grid.face_area_mm2());
    }
    return fluence;
}

std::vector<Reading> add_probes(const TallyView& view, ArrayBuilder& arrays) {
    const Scene& scene = view.scene;
    const TallyLayout& layout = view.layout;
    const Axis probes = arrays.scale("probe", "1", scene.probes.size(), 1, 1);
    const auto write = [&](const std::string& path, const std::string& units, const Axes& axes,
                           std::size_t place, Estimate estimate) {
        arrays.by_emitter<double>(path, units, axes)[place] = estimate.value;
        if (layout.batches > 1) {
            arrays.by_emitter<double>(path + "_error", units, axes)[place] = estimate.error;
        }
    };
    const std::vector<double> doses =
        scene.light.has_dose() ? view.entered_doses() : std::vector<double>(layout.emitters);
    std::vector<Reading> readings(layout.emitters * probes.size);
    for (std::size_t probe = 0; probe < probes.size; ++probe) {
        const std::vector<ProbedVoxel> shares = probed_voxels(scene, scene.probes[probe]);
        for (std::size_t emitter = 0; emitter < layout.emitters; ++emitter) {
            const Denominator entered = view.entered_volume(emitter);
            const std::size_t row = emitter * probes.size + probe;
            Batches total{};
            for (std::size_t gate = 0; gate < layout.gates; ++gate) {
                const Batches fluence = probed_fluence(view, shares, emitter, gate);
                write("probes/fluence", "1/mm^2", {probes, arrays.time}, row * layout.gates + gate,
                      entered.divide(fluence));
                accumulate(total, fluence);
            }
            const Estimate value = entered.divide(total);
            readings[row] = {scene.source_number(emitter),
                             probe,
                             {value.value, layout.batches > 1 ? value.error : 0},
                             doses[emitter] * mm2_per_cm2};
            if (scene.light.has_dose()) {
                write("probes/dose", fluence_dose_units(scene.light), {probes}, row,
                      value * readings[row].dose);
            }
        }
    }
    return readings;
}

std::vector<Batches> pixel_sums(const TallyView& view, std::size_t emitter) {
    const TallyLayout& layout = view.layout;
    std::vector<Batches> sums(layout.pixels);
    for (std::size_t i = 0; i < layout.gates * layout.pixels; ++i) {
        accumulate(sums[i % layout.pixels], view.tallies.counters, layout.image_counter(emitter, 0) + i);
    }
    return sums;
}

}  // namespace mcsim
