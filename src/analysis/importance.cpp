#include "analysis/importance.hpp"

#include "base/parallel.hpp"

namespace mcsim {

void add_importance(const Scene& scene, const ImportanceMap& map, ArrayBuilder& arrays) {
    const Volume& volume = *scene.volume;
    const Axes axes{arrays.z, arrays.y, arrays.x};
    const auto values = map.emitters > 1 ? arrays.by_emitter("guide/importance", "1", axes)
                                         : arrays.by_stage("guide/importance", "1", axes);
    parallel_for(map.emitters * volume.size[2], 1, [&](std::size_t layer, std::size_t /*end*/) {
        const std::size_t emitter = layer / volume.size[2];
        const std::size_t z = layer % volume.size[2];
        for (std::size_t y = 0; y < volume.size[1]; ++y) {
            for (std::size_t x = 0; x < volume.size[0]; ++x) {
                const std::size_t voxel = volume.index(x, y, z);
                if (const float value = volume.labels[voxel] != 0 ? map.at_launch(emitter, x, y, z) : 0;
                    value > 0) {
                    values[emitter * volume.voxels() + voxel] = value;
                }
            }
        }
    });
}

}  // namespace mcsim
