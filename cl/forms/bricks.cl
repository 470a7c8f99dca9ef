// With BRICKS, a sheet of the volume tally, and any properties in each voxel, are stored in bricks of
// 2 x 2 x 2 voxels. A brick of words is 32 bytes, the unit in which a GPU's cache holds memory and serves
// atomics. Half of all crossings then stay within that unit.

// A voxel's cell within a sheet.
FUNCTION uint stored_cell(const SceneParams* scene, uint index) {
    if (!BRICKS) {
        return index;
    }
    const Coordinates at = coordinates_of(scene, index);
    return at.x / 2 * 8 + at.y / 2 * scene->brick_stride_y + at.z / 2 * scene->brick_stride_z + at.x % 2 +
           at.y % 2 * 2 + at.z % 2 * 4;
}

// The inverse of `stored_cell`.
FUNCTION uint index_in_bricks(const SceneParams* scene, uint cell) {
    const uint in_layer = cell % (uint)scene->brick_stride_z;
    const uint x = in_layer % (uint)scene->brick_stride_y / 8 * 2 + cell % 2;
    const uint y = in_layer / (uint)scene->brick_stride_y * 2 + cell / 2 % 2;
    const uint z = cell / (uint)scene->brick_stride_z * 2 + cell / 4 % 2;
    return x + y * scene->stride_y + z * scene->stride_z;
}

// The cell after a crossing in the direction of `sign`.
FUNCTION uint next_brick_cell(const SceneParams* scene, uint cell, Crossing crossing, int sign) {
    const uint bit = crossing.on_z ? 4 : crossing.on_x ? 1 : 2;
    const int stride = crossing.on_z ? scene->brick_stride_z : crossing.on_x ? 8 : scene->brick_stride_y;
    const bool leaves_brick = ((cell ^ (uint)(sign >> 1)) & bit) != 0;
    return cell + (uint)sign * (leaves_brick ? stride - bit : bit);
}
