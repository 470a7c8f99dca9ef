#include "scene/probes.hpp"

#include <algorithm>
#include <cmath>

namespace mcsim {
namespace {

/// The tissue of one voxel within the probe, in grid units. A voxel on the rim is sampled where it meets the
/// probe's bounding box, so a probe far smaller than a voxel is resolved too.
double probed_volume(const Scene& scene, const IsotropicProbe& probe, const std::array<std::int64_t, 3>& at) {
    const Volume& volume = *scene.volume;
    const std::size_t voxel = volume.index(at[0], at[1], at[2]);
    const bool is_cut = !volume.parts_of(voxel).empty();
    if (!is_cut && volume.labels[voxel] == 0) {
        return 0;
    }
    Vec3 centre = probe.position;
    Vec3 low{}, edges{}, nearest{}, furthest{};  // of that overlap, from the centre
    double overlap = 1;
    for (int axis = 0; axis < 3; ++axis) {
        const auto face = [&](double place) {
            return scene.grid.position(axis, static_cast<double>(at[axis]) + place);
        };
        if (axis == volume.flat_axis()) {
            centre[axis] = face(0.5);
            continue;
        }
        low[axis] = std::max(face(0) - centre[axis], -probe.radius);
        const double high = std::max(std::min(face(1) - centre[axis], probe.radius), low[axis]);
        overlap *= edges[axis] = high - low[axis];
        nearest[axis] = std::clamp(0.0, low[axis], high);
        furthest[axis] = std::max(-low[axis], high);
    }
    if (norm(nearest) >= probe.radius) {
        return 0;
    }
    if (norm(furthest) <= probe.radius && !is_cut) {
        return overlap;
    }
    const double span = probe.radius / std::ranges::max(edges);
    const int samples = span < 4 ? 16 : span < 32 ? 8 : 4;
    int inside = 0;
    for (int i = 0; i < samples * samples * samples; ++i) {
        const auto along = [&](int axis, int step) {
            return low[axis] + edges[axis] * (step % samples + 0.5) / samples;
        };
        const Vec3 offset{along(0, i), along(1, i / samples), along(2, i / samples / samples)};
        if (norm(offset) <= probe.radius &&
            (!is_cut || volume.label_at_point(scene.grid.indices(centre + offset)) != 0)) {
            ++inside;
        }
    }
    return overlap * inside / (samples * samples * samples);
}

}  // namespace

std::vector<ProbedVoxel> probed_voxels(const Scene& scene, const IsotropicProbe& probe) {
    const Volume& volume = *scene.volume;
    const auto slice = [&](int axis, double side) {
        const double index = scene.grid.index(axis, probe.position[axis] + side * probe.radius);
        return static_cast<std::int64_t>(std::clamp(index, 0.0, volume.size[axis] - 1.0));
    };
    std::vector<ProbedVoxel> voxels;
    double total = 0;
    for (std::int64_t z = slice(2, -1); z <= slice(2, 1); ++z) {
        for (std::int64_t y = slice(1, -1); y <= slice(1, 1); ++y) {
            for (std::int64_t x = slice(0, -1), last = slice(0, 1); x <= last; ++x) {
                if (const double tissue = probed_volume(scene, probe, {x, y, z}); tissue > 0) {
                    voxels.push_back({volume.index(x, y, z), tissue});
                    total += tissue;
                }
            }
        }
    }
    for (ProbedVoxel& probed : voxels) {
        probed.share /= total;
    }
    return voxels;
}

}  // namespace mcsim
