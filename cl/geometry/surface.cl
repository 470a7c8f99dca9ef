// The surface that a photon has met, and the parts of a vector along and across its normal.

// A voxel's face is normal to an axis, and then only `axis` is read: picking one component is faster than a
// dot product, and rounds nothing.
typedef struct {
    Vector normal;  // of unit length, to either side
    int axis;       // 0 to 2, or OBLIQUE
} Surface;

#define OBLIQUE (-1)

FUNCTION Surface axis_surface(int axis) {
    const Surface surface = {with_component(vector(0.0F, 0.0F, 0.0F), axis, 1.0F), axis};
    return surface;
}

// From a normal in the own coordinates of a voxel, of which `per_size` is 1 over the edges.
FUNCTION Surface oblique_surface(Vector normal, Vector per_size) {
    const Surface surface = {normalised(product(normal, per_size)), OBLIQUE};
    return surface;
}

// The face of the box whose outward normal is nearest.
FUNCTION uint face_towards(Vector v) {
    const int axis = fabs(v.z) >= fmax(fabs(v.x), fabs(v.y)) ? 2 : fabs(v.x) >= fabs(v.y) ? 0 : 1;
    return (uint)axis + (component(v, axis) > 0.0F ? 3 : 0);
}

FUNCTION float normal_part(Vector v, Surface surface) {
    return surface.axis == OBLIQUE ? inner(v, surface.normal) : component(v, surface.axis);
}

// `v` with its part along the normal replaced.
FUNCTION Vector with_normal_part(Vector v, Surface surface, float part) {
    return surface.axis == OBLIQUE ? along(v, part - inner(v, surface.normal), surface.normal)
                                   : with_component(v, surface.axis, part);
}

FUNCTION Vector mirrored(Vector v, Surface surface) {
    return with_normal_part(v, surface, -normal_part(v, surface));
}
