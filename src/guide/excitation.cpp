#include "guide/excitation.hpp"

#include <algorithm>

namespace mcsim::guide {

Excitation::Excitation(const Scene& scene, const CellGrid& grid, double duration, std::size_t steps)
    : media(scene.at_launch(), grid), diffusion(media, duration, steps), conversion(grid.size) {
    std::vector<double> by_label(scene.media.size());
    for (std::size_t label = 1; label < by_label.size(); ++label) {
        const Medium& medium = scene.excitation->media[label];
        by_label[label] = scene.grid.per_voxel(scene.emission_coefficient(label)) *
                          (scene.boundaries.fresnel ? medium.n * medium.n : 1);
        if (by_label[label] > 0) {
            lifetime = std::max(
                lifetime, medium.fluorophore.value_or(Fluorophore()).lifetime * scene.grid.time_per_second());
        }
    }
    released = static_cast<float>(duration / (duration + lifetime * static_cast<double>(steps)));

    // Every voxel counts, since a small body of dye would escape the samples of CellMedia.
    std::array<std::vector<std::size_t>, 3> cells;
    for (int axis = 0; axis < 3; ++axis) {
        for (std::size_t slice = grid.box.first[axis]; slice < grid.box.end[axis]; ++slice) {
            const auto [cell, share] =
                grid.between(axis, scene.grid.position(axis, static_cast<double>(slice) + 0.5));
            cells[axis].push_back(std::min(cell + (share > 0.5F ? 1 : 0), grid.counts[axis] - 1));
        }
    }
    const Volume& volume = *scene.volume;
    const Counts& first = grid.box.first;
    for (std::size_t z = 0; z < cells[2].size(); ++z) {
        for (std::size_t y = 0; y < cells[1].size(); ++y) {
            for (std::size_t x = 0; x < cells[0].size(); ++x) {
                const std::size_t voxel = volume.index(first[0] + x, first[1] + y, first[2] + z);
                double coefficient = 0;
                volume.for_labels_in(voxel, [&](std::uint32_t label, double share) {
                    coefficient += share * by_label[label];
                });
                if (coefficient > 0) {
                    conversion[grid.index(cells[0][x], cells[1][y], cells[2][z])] += static_cast<float>(
                        coefficient * (scene.concentration ? (*scene.concentration)[voxel] : 1) *
                        scene.grid.volume_of(volume.coordinates(voxel)));
                }
            }
        }
    }
}

Field Excitation::emitted(const Field& fluence, const Field& before) const {
    Field light(fluence.size());
    for (std::size_t cell = 0; cell < light.size(); ++cell) {
        light[cell] = released * conversion[cell] * fluence[cell] + (1 - released) * before[cell];
    }
    return light;
}

}  // namespace mcsim::guide
