#include "scene/glow.hpp"

namespace mcsim {

GlowingVoxels::GlowingVoxels(const Volume& volume, const Grid& grid, const VoxelValues& brightness,
                             std::uint32_t label) {
    double drawn = 0;
    for (std::size_t voxel = 0; voxel < volume.voxels(); ++voxel) {
        const double density = brightness ? (*brightness)[voxel] : 1;
        double share = 0;
        volume.for_labels_in(voxel, [&](std::uint32_t own, double part) {
            share += own != 0 && (own == label || label == 0) ? part : 0;
        });
        if (density * share > 0) {
            const std::array at = volume.coordinates(voxel);
            const double whole = density * grid.volume_of(at);
            voxels.push_back(voxel);
            drawn += lights.emplace_back(volume.mix.empty() ? whole : whole * share);
            light += whole * share;
            centre = centre + grid.position(to_vec3(at) + Vec3{0.5, 0.5, 0.5}) * (whole * share);
        }
    }
    if (light > 0) {
        kept_share = light / drawn;
        centre = centre * (1 / light);
    }
}

}  // namespace mcsim
