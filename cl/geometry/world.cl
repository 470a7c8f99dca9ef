// The scene as a kernel sees it, and what lies in each voxel.
//
// The grid is padded: one more layer of voxels surrounds the volume, so a photon that leaves needs no test of
// bounds. A voxel is known by its index in that grid, x running fastest. `grid` holds two such volumes.
//
// The second gives each voxel's label:
//   0                       no tissue
//   1 to labels - 1         a row of `media`
//   labels to labels + 5    padding, beyond that face of the box
//   from labels + 6         with CUTS, a row of `cuts`: a true surface passes through the voxel
//
// The first gives its code. That is its label if it touches another label. Otherwise it is
// first_interior + d - 1, where d crossings are needed to reach a voxel that does. A photon with such a code
// may take 1 off it at each crossing, and need not read the grid until it is down to first_interior - 1,
// which means "still the same medium". A track's code is set to 0 to force a read.

#if CODE_BYTES == 1
typedef uchar Code;
#elif CODE_BYTES == 2
typedef ushort Code;
#else
typedef uint Code;
#endif

#define SCENE_MEMBER(element, name) const GLOBAL element* restrict name;
typedef struct {
    SceneParams scene;
    SCENE_BUFFERS(SCENE_MEMBER)
} World;

FUNCTION int grid_index(const World* world, int x, int y, int z) {
    return (x + 1) + (y + 1) * world->scene.stride_y + (z + 1) * world->scene.stride_z;
}

FUNCTION uint label_of(const World* world, int voxel) {
    return world->grid[world->scene.grid_cells + (uint)voxel];
}

FUNCTION uint label_at(const World* world, int x, int y, int z) {
    return label_of(world, grid_index(world, x, y, z));
}

// The crossings that surely lead to no other label. Zero or less where the voxel touches one.
FUNCTION int clearance_at(const World* world, int x, int y, int z) {
    return (int)world->grid[grid_index(world, x, y, z)] - (int)world->scene.first_interior + 1;
}

// Otherwise the code says that the medium is the same as in the voxel before.
FUNCTION bool code_is_label(const SceneParams* scene, uint code) {
    return code < scene->first_interior - 1;
}

// Whether 0 < label < labels, in one comparison: 0 wraps around to the largest number.
FUNCTION bool is_tissue(const SceneParams* scene, uint label) {
    return label - 1 < scene->labels - 1;
}

FUNCTION uint first_cut(const SceneParams* scene) {
    return scene->labels + 6;
}

FUNCTION bool is_cut(const SceneParams* scene, uint label) {
    return CUTS && label >= first_cut(scene);
}

FUNCTION bool is_padding(const SceneParams* scene, uint label) {
    return label >= scene->labels && !is_cut(scene, label);
}

// Read whole, so that a GPU waits for memory only once.
FUNCTION Cut cut_of(const World* world, uint label) {
    return world->cuts[label - first_cut(&world->scene)];
}

// The code of `voxel`, which a photon enters from a voxel of `code`. It may be less than the grid's, which is
// always safe.
FUNCTION uint next_code(const World* world, uint code, int voxel) {
    return code >= world->scene.first_interior ? code - 1 : world->grid[(uint)voxel];
}

typedef struct {
    uint x, y, z;
} Coordinates;

// Division by a multiplication, exact for every 32-bit number.
FUNCTION uint quotient(uint number, ulong per_divisor) {
    return (uint)((number * (per_divisor >> 32) + mul_hi(number, (uint)per_divisor)) >> 32);
}

// In the padded grid.
FUNCTION Coordinates coordinates_of(const SceneParams* scene, uint index) {
    const uint z = quotient(index, scene->per_stride_z);
    const uint in_layer = index - z * scene->stride_z;
    const uint y = quotient(in_layer, scene->per_stride_y);
    const Coordinates at = {in_layer - y * scene->stride_y, y, z};
    return at;
}

FUNCTION bool is_uneven(const World* world) {
    return UNEVEN;
}

// Of an uneven grid. Slices count from -1, the padding.
FUNCTION float slice_start(const World* world, int axis, int slice) {
    return world->tables[world->scene.slice_tables[axis] + 2 * (slice + 1)];
}

FUNCTION float per_thickness(const World* world, int axis, int slice) {
    return world->tables[world->scene.slice_tables[axis] + 2 * (slice + 1) + 1];
}
