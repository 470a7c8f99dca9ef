#pragma once

#include <vector>

#include "kernel/types.hpp"
#include "scene/scene.hpp"

namespace mcsim {

/// A scene's grid and light as the kernel takes them.
struct KernelLight {
    kernel::SceneParams params{};  ///< with the fields of the grid and the sources set
    std::vector<kernel::SourceParams> sources;
    std::vector<float> tables;
    double weight_scale = 1;  ///< the largest launch weight: the kernel's weights are shares of it
    /// Set when deposits are scaled by pattern: what a factor of 1 stands for in each.
    std::vector<double> pattern_scales;
};

KernelLight kernel_light(const Scene& scene);

/// Where the middle ray of a source meets the tissue.
struct BeamAxis {
    bool hits = false;
    bool starts_outside = false;
    Vec3 entry{};  ///< in grid coordinates; the source's centre if the ray misses
    std::size_t voxel = 0;
    std::uint32_t label = 0;
    int axis = 2;         ///< of the grid, nearest to the beam
    bool forward = true;  ///< along that axis

    /// The face by which light comes back towards the source, and the one opposite.
    int near_face() const { return axis + (forward ? 0 : 3); }
    int far_face() const { return axis + (forward ? 3 : 0); }
};

BeamAxis beam_axis(const Scene& scene, const Source& source);

inline kernel::Vector to_kernel(const Vec3& v) {
    return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2])};
}

/// In fractional indices.
inline Vec3 entry_position(int x, int y, int z, const kernel::Vector& offset) {
    return {x + 0.5 + offset.x, y + 0.5 + offset.y, z + 0.5 + offset.z};
}

}  // namespace mcsim
