// Geometry within one voxel. A position is an offset from the voxel's centre, in its own edges, so it has the
// same precision everywhere in the grid, and a photon on a face is exactly on it. A heading is how fast that
// offset changes along a ray. In a cube it is the direction.

typedef struct {
    float distance;
    bool on_x, on_z;  // the axis is z if on_z, else x if on_x, else y
    bool within;      // it is not of a face, but of a plane within the voxel
} Crossing;

FUNCTION int axis_of(Crossing crossing) {
    return crossing.on_z ? 2 : crossing.on_x ? 0 : 1;
}

// The offset of the face that a photon is heading for.
FUNCTION float face_ahead(float heading) {
#if NVIDIA
    float face;  // in one instruction, not two
    asm("lop3.b32 %0, %1, 0x80000000, %2, 0xea;" : "=f"(face) : "f"(heading), "f"(held_float(0.5F)));
    return face;
#else
    return copysign(0.5F, heading);
#endif
}

// Rounding may leave a photon a hair beyond a face; the absolute value keeps its distance from going
// negative. One that runs along a face and lies on it is at distance 0.
#if NVIDIA && !UNEVEN
// A product that is clamped to [0, 1] gives that 0 without a guard on the heading. The nearest face of a cube
// is under 2 away, so the distances are halved, which rounds nothing.
#define FACE_DISTANCE_UNIT 2.0F
FUNCTION float distance_to_face(float offset, float heading) {
    float distance;
    asm("mul.rn.sat.f32 %0, %1, %2;"
        : "=f"(distance)
        : "f"(fabs(fma(offset, face_ahead(heading), -0.25F))), "f"(reciprocal(fabs(heading))));
    return distance;
}
#else
#define FACE_DISTANCE_UNIT 1.0F
FUNCTION float distance_to_face(float offset, float heading) {
    return fabs(face_ahead(heading) - offset) * reciprocal(fabs(heading) + 1e-30F);
}
#endif

FUNCTION Crossing next_crossing(Vector offset, Vector heading) {
    const float x = distance_to_face(offset.x, heading.x);
    const float y = distance_to_face(offset.y, heading.y);
    const float z = distance_to_face(offset.z, heading.z);
    const float nearer = x < y ? x : y;
    const Crossing crossing = {FACE_DISTANCE_UNIT * (z < nearer ? z : nearer), x < y, z < nearer, false};
    return crossing;
}

// The offset after the crossing, from the centre of the voxel entered.
FUNCTION Vector offset_beyond(Vector offset, Vector heading, Crossing crossing) {
    const Vector moved = along(offset, crossing.distance, heading);
    const bool on_face = !crossing.within;
    return vector(on_face && crossing.on_x && !crossing.on_z ? -face_ahead(heading.x) : moved.x,
                  on_face && !crossing.on_x && !crossing.on_z ? -face_ahead(heading.y) : moved.y,
                  on_face && crossing.on_z ? -face_ahead(heading.z) : moved.z);
}

// Of the heading along the axis crossed: 1 or -1, or 0 within the voxel.
FUNCTION int crossing_sign(Vector heading, Crossing crossing) {
    const Vector faces = vector(face_ahead(heading.x), face_ahead(heading.y), face_ahead(heading.z));
    const float face = crossing.on_z ? faces.z : crossing.on_x ? faces.x : faces.y;
    // The top two bits of 0.5 and -0.5, as signed numbers, are 0 and -2.
    return crossing.within ? 0 : ((int)as_uint(face) >> 30) + 1;
}

// `x`, `y` or `z`, by the axis crossed, with that sign.
FUNCTION int signed_step(Vector heading, Crossing crossing, int x, int y, int z) {
    return crossing_sign(heading, crossing) * (crossing.on_z ? z : crossing.on_x ? x : y);
}

FUNCTION bool within_voxel(Vector offset) {
    return (int)(fabs(offset.x) <= 0.5F) & (int)(fabs(offset.y) <= 0.5F) & (int)(fabs(offset.z) <= 0.5F);
}

// The nearest point of the voxel.
FUNCTION Vector into_voxel(Vector offset) {
    return vector(fmin(fmax(offset.x, -0.5F), 0.5F), fmin(fmax(offset.y, -0.5F), 0.5F),
                  fmin(fmax(offset.z, -0.5F), 0.5F));
}

// 1 over the edges of the voxel (x, y, z).
FUNCTION Vector per_size_at(const World* world, int x, int y, int z) {
    return is_uneven(world)
               ? vector(per_thickness(world, 0, x), per_thickness(world, 1, y), per_thickness(world, 2, z))
               : vector(1.0F, 1.0F, 1.0F);
}

FUNCTION float place_in_slice(const World* world, int axis, int slice, float offset) {
    return is_uneven(world) ? fma(offset + 0.5F, reciprocal(per_thickness(world, axis, slice)),
                                  slice_start(world, axis, slice))
                            : ((float)slice + 0.5F) + offset;
}
