// A medium's own phase function, as a table over bins of the scattering angle.
//
// Model: each bin has its exact probability, and is even in solid angle within itself. It also has the mean
// of the Mueller matrix of spheres over its angles. The host makes the tables (kernel/tables.cpp).
// Reference: H. C. Chen and Y. Asau, AIIE Trans. 6, 163 (1974), for the shortcuts.
//
// A table is PHASE_SHORTCUTS + 1 bins, each the one in which an equal part of the probability starts; the
// count of bins; the bound of each and of the end; and for each and the end 1 - cos(angle) and a Mueller.

// What scattering or a surface does to light, over the element S11 and with e1 in the plane of the event:
// a diattenuator and a retarder.
typedef struct {
    float s12, s33, s34;
} Mueller;

typedef struct {
    Angle polar;
    Mueller mueller;
} TabledAngle;

// Where the table of a row of `media` starts; 0 if it has none.
FUNCTION uint phase_table_of(const World* world, uint row) {
    return MEDIUM_PHASES ? as_uint(world->tables[world->scene.medium_phases + row]) : 0;
}

FUNCTION TabledAngle tabled_angle(const GLOBAL float* table, uint bits) {
    const uint draw = bits >> 1;
    const uint part = draw / (WHOLE_SHARE / PHASE_SHORTCUTS);
    const GLOBAL float* bounds = table + PHASE_SHORTCUTS + 2;
    const uint bin = place_among(bounds, as_uint(table[part]), as_uint(table[part + 1]), draw);
    const GLOBAL float* node = bounds + (as_uint(table[PHASE_SHORTCUTS + 1]) + 1) + 4 * bin;
    const uint low = as_uint(bounds[bin]);
    const float within = ((float)(draw - low) + 0.5F) * reciprocal((float)(as_uint(bounds[bin + 1]) - low));
    const float versine = fma(within, node[4] - node[0], node[0]);
    const TabledAngle drawn = {{1.0F - versine, root(fabs(versine * (2.0F - versine)))},
                               {node[1], node[2], node[3]}};
    return drawn;
}
