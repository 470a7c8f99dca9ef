// One work-item's view of a launch, and the small questions that every step asks of it.

// A photon is run once for the tallies. If it was detected it is run again for its details, and a third time
// for sums that need its final weight. The pass is a constant in each kernel, so the others' code is dropped.
enum { PASS_TALLY, PASS_DETAIL, PASS_SENSITIVITY, PASS_TRACE };

typedef struct {
    int pass;
    World world;
    LaunchParams launch;
    GLOBAL Status* status;
    Tally volume, counters, sensitivity;
    GLOBAL ulong* numbers;  // of detected photons
    GLOBAL Hit* hits;
    GLOBAL Visit* visits;         // [hit][medium]
    GLOBAL uint* point_offsets;  // where each traced photon's points start, or how many it has
    GLOBAL Point* points;

    uint budget;
    
    // The rest is for the later passes.
    uint row;  // in `numbers`
    float launch_weight;
    Visit in_voxel, in_medium;
    uint sensitivity_sheet;  // of the first channel; ~0 if the photon arrived outside the window
    float first_factor, second_factor;
    uint point_count;
} Run;

FUNCTION Vector grid_position(const World* world, int index, Vector offset) {
    const uint z = (uint)index / (uint)world->scene.stride_z;
    const uint in_layer = (uint)index - z * world->scene.stride_z;
    const uint y = in_layer / (uint)world->scene.stride_y;
    const uint x = in_layer - y * world->scene.stride_y;
    return vector(((float)x - 0.5F) + offset.x, ((float)y - 0.5F) + offset.y, ((float)z - 0.5F) + offset.z);
}

// The last of `count` bins takes the end of the window, where expiring photons are booked.
FUNCTION uint bin_of(const World* world, float time, float bins_per_time, uint count) {
    return min((uint)((time - world->scene.window_start) * bins_per_time), count - 1);
}

// A photon feeds one channel for each shared pattern, or else the one of its source.
FUNCTION uint patterns_of(const World* world) {
    return PATTERN_FACTORS ? world->scene.patterns : 1;
}

FUNCTION uint channel_of(const Photon* p, uint pattern) {
    return SOURCES_APART ? p->source : pattern;
}

FUNCTION float pattern_factor(const World* world, const Photon* p, uint pattern) {
    return PATTERN_FACTORS
               ? world->tables[world->scene.pixel_factors + p->pixel * world->scene.patterns + pattern]
               : 1.0F;
}

FUNCTION Index counter_cell(const Run* run, const Photon* p, uint counter) {
    return (Index)((uint)p->number % COUNTER_BATCHES) * run->world.scene.counters + counter;
}

// Adds to one of the energy balance's counters, once for each photon.
FUNCTION void count(const Run* run, const Photon* p, uint counter, float value) {
    if (run->pass == PASS_TALLY) {
        add(run->counters, counter_cell(run, p, counter), value, dither_of(p->random));
    }
}

FUNCTION void count_signed(const Run* run, const Photon* p, uint counter, float value) {
    add_signed(run->counters, counter_cell(run, p, counter), value, dither_of(p->random));
}
