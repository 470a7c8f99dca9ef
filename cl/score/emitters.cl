// Which of several results a photon adds to: its emitters, and its bin of time.

// The last of `count` bins takes the end of the window, where expiring photons are booked.
FUNCTION uint bin_of(const World* world, float time, float bins_per_time, uint count) {
    return min((uint)((time - world->scene.window_start) * bins_per_time), count - 1);
}

// An emitter is a result that is kept apart. A photon feeds the emitter of its source, or, where several
// patterns share their photons, the emitter of each, scaled by that pattern's value at its pixel.
FUNCTION uint patterns_of(const World* world) {
    return PATTERN_FACTORS ? world->scene.patterns : 1;
}

FUNCTION uint emitter_of(const Photon* p, uint pattern) {
    return SOURCES_APART ? p->place.source : pattern;
}

// Where the factors of its pixel start in `tables`.
FUNCTION uint first_factor(const World* world, const Photon* p) {
    return world->scene.pixel_factors + p->place.pixel * world->scene.patterns;
}

FUNCTION float pattern_factor(const World* world, const Photon* p, uint pattern) {
    return PATTERN_FACTORS ? world->tables[first_factor(world, p) + pattern] : 1.0F;
}
