// Geometry within one voxel. A position is an offset from the voxel's centre, so it has the same precision
// everywhere in the grid, and a photon on a face is exactly on it.

typedef struct {
    float distance;
    int axis;
} Crossing;

FUNCTION float face_ahead(float direction) {
    return direction < 0.0F ? -0.5F : 0.5F;
}

// Rounding may leave a photon a hair beyond a face; the absolute value keeps its distance from going negative.
FUNCTION float distance_to_face(float offset, float direction) {
    return fabs(face_ahead(direction) - offset) * reciprocal(fabs(direction) + 1e-30F);
}

FUNCTION Crossing next_crossing(Vector offset, Vector direction) {
    const float x = distance_to_face(offset.x, direction.x);
    const float y = distance_to_face(offset.y, direction.y);
    const float z = distance_to_face(offset.z, direction.z);
    const float nearer = x < y ? x : y;
    const Crossing crossing = {z < nearer ? z : nearer, z < nearer ? 2 : x < y ? 0 : 1};
    return crossing;
}

// The offset after the crossing, from the centre of the voxel entered.
FUNCTION Vector offset_beyond(Vector offset, Vector direction, Crossing crossing) {
    const Vector moved = along(offset, crossing.distance, direction);
    return vector(crossing.axis == 0 ? -face_ahead(direction.x) : moved.x,
                  crossing.axis == 1 ? -face_ahead(direction.y) : moved.y,
                  crossing.axis == 2 ? -face_ahead(direction.z) : moved.z);
}

FUNCTION bool within_voxel(Vector offset) {
    const float x = fabs(offset.x);
    const float y = fabs(offset.y);
    const float z = fabs(offset.z);
    const float larger = x > y ? x : y;
    return (z > larger ? z : larger) <= 0.5F;
}
