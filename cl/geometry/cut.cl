// What a ray meets within a cut voxel (cut.h). Points and headings are in the voxel's own coordinates.
//
// A photon on a surface is on neither side to within rounding. So what lies ahead of it is always judged at a
// probe, a little further along its way. A sheet that is thinner than that is not seen.

#define PROBE 1e-4F
#define JUST_CROSSED (5 * PROBE)  // a probe that is no deeper behind a surface has come through it
#define NUDGE 1e-5F               // off a surface, well beyond rounding
#define NOWHERE 1e30F

enum { ZONE_BELOW, ZONE_BETWEEN, ZONE_ABOVE };

#define VECTOR_OF(numbers) vector((numbers)[0], (numbers)[1], (numbers)[2])

// `height` is along the cut's normal.
FUNCTION int zone_at(Cut cut, float height) {
    return height <= cut.low ? ZONE_BELOW : height > cut.high ? ZONE_ABOVE : ZONE_BETWEEN;
}

// The zone beyond the nearest plane.
FUNCTION int zone_beside(Cut cut, int zone, float height) {
    if (zone == ZONE_BETWEEN) {
        return height - cut.low < cut.high - height ? ZONE_BELOW : ZONE_ABOVE;
    }
    return cut.low < cut.high ? ZONE_BETWEEN : ZONE_ABOVE - zone;
}

FUNCTION uint content_of(Cut cut, int zone) {
    return zone == ZONE_BELOW ? cut.below : zone == ZONE_ABOVE ? cut.above : cut.between;
}

FUNCTION bool is_node(uint content) {
    return CUT_TREES && content >= CONTENT_NODE;
}

// A node gives a number that is no label.
FUNCTION uint label_in(uint content) {
    return content & (CONTENT_NODE | CONTENT_LABEL);
}

// The leaf that holds a probe.
typedef struct {
    uint content;
    float exit;     // how far ahead the probe may leave it
    float depth;    // how far it is behind the nearest surface that it is moving away from, or NOWHERE
    Vector normal;  // of that surface, to the probe's side
} Region;

// For a surface whose function is value + rate t + curve t^2 at a distance t ahead.
FUNCTION void bound_region(Region* region, float value, Vector gradient, float curve, Vector heading) {
    const float rate = inner(gradient, heading);
    const float discriminant = fma(rate, rate, -4.0F * curve * value);
    if (discriminant > 1e-20F) {
        const float q = -0.5F * (rate + signed_as(root(discriminant), rate));
        const float nearer = value * reciprocal(q);
        const float further = fabs(curve) > 1e-12F ? q * reciprocal(curve) : -1.0F;
        // A probe that is exactly on the surface may leave at once.
        region->exit = fmin(region->exit, nearer >= 0.0F ? nearer : further > 0.0F ? further : NOWHERE);
    }
    if ((value > 0.0F) == (rate > 0.0F)) {
        const float per_slope = reciprocal(root(fmax(inner(gradient, gradient), 1e-20F)));
        if (fabs(value) * per_slope < region->depth) {
            region->depth = fabs(value) * per_slope;
            region->normal = scaled(gradient, value > 0.0F ? per_slope : -per_slope);
        }
    }
}

// `heading` is of unit length.
FUNCTION Region region_at(const World* world, Cut cut, Vector probe, Vector heading) {
    const Vector normal = VECTOR_OF(cut.normal);
    const float height = inner(normal, probe);
    const int zone = zone_at(cut, height);
    Region region = {content_of(cut, zone), NOWHERE, NOWHERE, heading};
    // Of the two planes around the middle zone, the one ahead bounds its exit and the one behind its depth.
    bound_region(&region, height - (zone == ZONE_ABOVE ? cut.high : cut.low), normal, 0.0F, heading);
    if (zone == ZONE_BETWEEN) {
        bound_region(&region, height - cut.high, normal, 0.0F, heading);
    }
    while (is_node(region.content)) {
        const GLOBAL CutNode* node = world->nodes + (region.content - CONTENT_NODE);
        const Vector square = VECTOR_OF(node->square);
        const Vector axis = VECTOR_OF(node->axis);
        const Vector slope = VECTOR_OF(node->slope);
        const Vector bent = along(product(square, probe), -inner(axis, probe), axis);
        const float value = inner(along(slope, 1.0F, bent), probe) + node->level;
        const float axial = inner(axis, heading);
        bound_region(&region, value, along(slope, 2.0F, bent),
                     fma(-axial, axial, inner(product(square, heading), heading)), heading);
        region.content = value > 0.0F ? node->outside : node->inside;
    }
    return region;
}

// Where a ray first comes to another label.
typedef struct {
    float distance;  // beyond the limit if it does not
    Region region;   // there
    uint behind;     // the content of the way there, or CONTENT_NODE if that has no length
} Change;

FUNCTION Change first_change(const World* world, Cut cut, Vector from, Vector heading, uint label,
                             float limit) {
    Change change;
    change.distance = 0.0F;
    change.behind = CONTENT_NODE;
    do {
        change.region = region_at(world, cut, along(from, change.distance + PROBE, heading), heading);
        if (label_in(change.region.content) != label) {
            break;
        }
        change.behind = change.region.content;
        change.distance += PROBE + change.region.exit;
    } while (change.distance <= limit);
    return change;
}

// The point just beyond the surface that a probe has crossed.
FUNCTION Vector just_beyond(Vector probe, Region region) {
    return into_voxel(along(probe, NUDGE - region.depth, region.normal));
}
