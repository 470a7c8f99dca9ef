#pragma once
// The kernel's samplers and launch code, compiled for the host: `mcsim check` and the tests run the very
// code that the devices do. This stands in for cl/math/compiler.cl, registers.cl and cl/geometry/world.cl.

#include <bit>
#include <cmath>

#include "kernel/light.hpp"
#include "scene/scene.hpp"

#define FUNCTION inline
#define GLOBAL
#define MAYBE_UNUSED [[maybe_unused]]
#define NATIVE_MATH 0
#define NVIDIA 0
#define AIMED true
#define FLAT true
#define CUT_TREES true
#define DENSE_MEDIA true
#define MEDIUM_PHASES true

namespace mcsim::kernel {

using std::copysign, std::fabs, std::floor, std::fma, std::fmax, std::fmin, std::sqrt;

inline uint as_uint(float value) {
    return std::bit_cast<uint>(value);
}
inline float as_float(uint bits) {
    return std::bit_cast<float>(bits);
}

inline float held_float(float value) {
    return value;
}

struct World {
    SceneParams scene;
    const Volume* volume;
    const SourceParams* sources;
    const float* tables;
    const Grid* grid = nullptr;
    const CutNode* nodes = nullptr;
};

/// It points into both.
inline World world_of(const Scene& scene, const KernelLight& light) {
    const Volume& volume = *scene.volume;
    return {light.params,        &volume,     light.sources.data(),
            light.tables.data(), &scene.grid, volume.cuts ? volume.cuts->nodes.data() : nullptr};
}

inline bool is_cut(const SceneParams* scene, uint label) {
    return label >= scene->labels + 6;
}

inline Cut cut_of(const World* world, uint label) {
    return world->volume->cuts->cuts[label - (world->scene.labels + 6)];
}

inline uint label_at(const World* world, int x, int y, int z) {
    const SceneParams& scene = world->scene;
    if (x < 0 || y < 0 || z < 0 || x >= scene.size_x || y >= scene.size_y || z >= scene.size_z) {
        return scene.labels;
    }
    const Volume& volume = *world->volume;
    const std::span parts = volume.parts_of(volume.index(x, y, z));
    return parts.empty() ? std::min(volume.labels[volume.index(x, y, z)], scene.labels)
                         : scene.labels + 6 + volume.cuts->index_of(parts[0]);
}

inline bool is_uneven(const World* world) {
    return world->grid != nullptr && world->grid->is_uneven();
}

inline float slice_start(const World* world, int axis, int slice) {
    return static_cast<float>(world->grid->position(axis, slice));
}

inline float per_thickness(const World* world, int axis, int slice) {
    return static_cast<float>(1 / world->grid->thickness(axis, slice));
}

/// The host steps from voxel to voxel.
inline int clearance_at(const World* /*world*/, int /*x*/, int /*y*/, int /*z*/) {
    return 0;
}

// clang-format off
#include "cl/math/arithmetic.cl"
#include "cl/math/random.cl"
#include "cl/geometry/voxel.cl"
#include "cl/geometry/surface.cl"
#include "cl/geometry/cut.cl"
#include "cl/geometry/entry.cl"
#include "cl/physics/phase.cl"
#include "cl/physics/phase_table.cl"
#include "cl/physics/fresnel.cl"
#include "cl/source/source.cl"
// clang-format on

/// In grid units.
inline Vec3 position_of(const World& world, const Entry& entry) {
    return world.grid->position(entry_position(entry.x, entry.y, entry.z, entry.offset));
}

}  // namespace mcsim::kernel
