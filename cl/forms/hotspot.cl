// About half of all deposits fall near the source. With HOTSPOT, a work-group sums those in a block of local
// memory, the hotspot, which spares the cache their requests. It holds plane 0 of the first gate, for one
// error batch at a time. With BRICKS it is small, and takes the few voxels that would overload the cache.
//
// A photon's place is packed so that one mask tells whether it is in the hotspot:
// bits 0 to 9 count across the beam, bits 10 to 20 along it, and bits 21 to 31 across it the other way.

#define BLOCK_WIDTH HOTSPOT_WIDTH(BRICKS)
#define BLOCK_CELLS HOTSPOT_CELLS(BRICKS)
#define BEYOND_HOTSPOT_MASK                                           \
    (~((BLOCK_WIDTH - 1U) * (HOTSPOT_STEP_ACROSS + HOTSPOT_STEP_UP) + \
       (BLOCK_WIDTH / 2 - 1U) * HOTSPOT_STEP_ALONG))
#define FAR_FROM_HOTSPOT (1024U * HOTSPOT_STEP_ALONG)

// A photon of another bank, and so of another batch, is never in the hotspot.
FUNCTION uint hotspot_place_of(const SceneParams* scene, uint index, bool in_bank) {
    const Coordinates at = coordinates_of(scene, index);
    return at.x * scene->hotspot_steps[0] + at.y * scene->hotspot_steps[1] + at.z * scene->hotspot_steps[2] -
           scene->hotspot_origin[BRICKS] + (in_bank ? 0 : FAR_FROM_HOTSPOT);
}

#if HOTSPOT

// For a place within the mask: the offset of its word in bytes, times 2^16.
FUNCTION uint hotspot_offset(uint place) {
    // Shifts by 18 and by 2 line up counts of 5, 5 and 4 bits. Those of 4, 4 and 3 leave a gap to close.
    const uint offset = place * ((1U << 18) + (1U << (BRICKS ? 1 : 2)));
    return BRICKS ? offset - (offset >> 28) * (3U << 26) : offset;
}

// Whether the hotspot takes an addition, which it does only if that is to `cell`, the place's own.
FUNCTION bool is_for_hotspot(uint place, Index cell, Addition addition) {
    return (int)(((place & BEYOND_HOTSPOT_MASK) | (uint)(addition.word - cell)) == 0) &
           (int)(BRICKS || hotspot_offset(place) < BLOCK_CELLS << 18);
}

// A word that wraps carries into the tally.
FUNCTION void add_to_hotspot(Tally tally, __local uint* hotspot, uint place, Addition addition) {
    __local uint* word = (__local uint*)((__local uchar*)hotspot + (hotspot_offset(place) >> 16));
    if (carry_of(atomic_add(word, (uint)addition.units), (uint)addition.units) != 0) {
        add_many_units(tally.words, tally.words_per_plane, tally.status, addition.word, 1UL << 32, false);
    }
}

FUNCTION void clear_hotspot(__local uint* hotspot) {
    for (uint word = get_local_id(0); word < BLOCK_CELLS; word += get_local_size(0)) {
        hotspot[word] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Adds the hotspot to the sheet that starts at the cell `first`.
FUNCTION void deliver_hotspot(const SceneParams* scene, const __local uint* hotspot, Tally tally,
                              Index first) {
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint word = get_local_id(0); word < BLOCK_CELLS; word += get_local_size(0)) {
        if (hotspot[word] != 0) {
            const uint index = scene->hotspot_voxel[BRICKS] + word % BLOCK_WIDTH * scene->hotspot_strides[0] +
                               word / BLOCK_WIDTH % BLOCK_WIDTH * scene->hotspot_strides[1] +
                               word / (BLOCK_WIDTH * BLOCK_WIDTH) * scene->hotspot_strides[2];
            const Addition addition = {first + stored_cell(scene, index), hotspot[word]};
            add_units(tally, addition, false);
        }
    }
}

#endif
