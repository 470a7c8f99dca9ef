// What the physics needs from OpenCL C. The host has its own versions, in src/model/kernel_physics.hpp.
// The compiler may not fuse or reorder arithmetic: a photon must take the same path in every kernel.

#pragma OPENCL FP_CONTRACT OFF

#define FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global

// The scene, as a kernel sees it.
typedef struct {
    SceneParams scene;
    // Two padded volumes of codes. In the second, each voxel has its label, or the code of the face that it
    // lies beyond. In the first, a voxel d crossings from the nearest one that touches another code has
    // first_interior + d - 1 instead, so a photon deep in one medium seldom needs to read it.
    const GLOBAL CODE* restrict grid;
    const GLOBAL Optics* restrict media;
    const GLOBAL Optics* restrict voxel_optics;
    const GLOBAL uint* restrict voxel_mix;  // the other label, and above it its share of 32767
    const GLOBAL SourceParams* restrict sources;
    const GLOBAL DetectorParams* restrict detectors;
    const GLOBAL float* restrict tables;
    const GLOBAL ulong* restrict replay;
} World;

FUNCTION int grid_index(const World* world, int x, int y, int z) {
    return (x + 1) + (y + 1) * world->scene.stride_y + (z + 1) * world->scene.stride_z;
}

FUNCTION uint label_of(const World* world, int index) {
    return world->grid[world->scene.sheet + (uint)index];
}

FUNCTION uint label_at(const World* world, int x, int y, int z) {
    return label_of(world, grid_index(world, x, y, z));
}

// Zero or less where the voxel touches another code.
FUNCTION int clearance_at(const World* world, int x, int y, int z) {
    return (int)world->grid[grid_index(world, x, y, z)] - (int)world->scene.first_interior + 1;
}
