#pragma once

#include <random>

#include "geometry/rebuild.hpp"
#include "support/catch.hpp"

namespace mcsim::geometry {

inline Volume empty_volume(std::array<std::uint32_t, 3> size) {
    Volume volume{size};
    volume.labels.resize(volume.voxels());
    return volume;
}

inline Vec3 centre_of(const Volume& volume, std::size_t voxel) {
    return to_vec3(volume.coordinates(voxel)) + Vec3{0.5, 0.5, 0.5};
}

/// In grid units, by the shares of the cut voxels.
inline double volume_of(const Volume& volume, std::uint32_t label, const Grid& grid = {}) {
    double sum = 0;
    for (std::size_t voxel = 0; voxel < volume.voxels(); ++voxel) {
        const double is_own = volume.labels[voxel] == label ? 1 : 0;
        double share = is_own;
        for (const Part& part : volume.parts_of(voxel)) {
            share += part.share * ((part.label == label ? 1 : 0) - is_own);
        }
        const Vec3 edges = grid.voxel_size(volume.coordinates(voxel));
        sum += share * edges[0] * edges[1] * edges[2];
    }
    return sum;
}

/// In [0, extent) along each axis.
inline Vec3 random_point(std::mt19937& random, double extent) {
    const auto draw = [&] { return static_cast<double>(random()) * 0x1p-32 * extent; };
    return {draw(), draw(), draw()};
}

}  // namespace mcsim::geometry
