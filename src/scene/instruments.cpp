#include "scene/instruments.hpp"

#include <algorithm>

namespace mcsim {

Vec3 camera_right(const Scene& scene) {
    const auto axis = [&](const Vec3& direction) { return scene.grid.direction_in_frame(direction); };
    const bool is_mirrored = dot(cross(axis({1, 0, 0}), axis({0, 1, 0})), axis({0, 0, 1})) < 0;
    return cross(scene.camera.direction, scene.camera.up) * (is_mirrored ? -1 : 1);
}

std::map<std::size_t, double> probed_voxels(const Scene& scene, const IsotropicProbe& probe) {
    const int samples =
        2 * static_cast<int>(std::clamp(4 * probe.radius / scene.grid.least_edge(), 8.0, 32.0));
    const int flat = scene.volume->flat_axis();
    std::map<std::size_t, double> shares;
    double total = 0;
    for (int i = 0; i < samples * samples * samples; ++i) {
        const auto place = [&](int step) { return (2.0 * (step % samples) + 1) / samples - 1; };
        const Vec3 offset{place(i), place(i / samples), place(i / samples / samples)};
        Vec3 at = scene.grid.indices(probe.position + offset * probe.radius);
        if (flat >= 0) {
            at[flat] = 0.5;
        }
        if (norm(offset) <= 1 && scene.volume->label_at_point(at) != 0) {
            const auto whole = [&](int axis) { return static_cast<std::size_t>(at[axis]); };
            shares[scene.volume->index(whole(0), whole(1), whole(2))] += 1;
            total += 1;
        }
    }
    for (auto& [voxel, share] : shares) {
        share /= total;
    }
    return shares;
}

}  // namespace mcsim
