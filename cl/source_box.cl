// About half of all deposits fall near the source. With SOURCE_BOX, a work-group sums those in local memory,
// which spares the cache their requests. The box holds plane 0 of one error batch at a time.
//
// A photon's place is packed so that one mask tells whether it is in the box, and one product where:
// bits 0 to 9 count across the beam, bits 10 to 20 along it, and bits 21 to 31 across it the other way.

#if BOX_WIDTH != 32 || BOX_DEPTH > 16
#error "the mask and the product below need a box of 5 x 5 x 4 bits"
#endif
#define BEYOND_BOX_MASK (~((BOX_WIDTH - 1U) * (BOX_STEP_ACROSS + BOX_STEP_UP) + 15U * BOX_STEP_ALONG))
#define FAR_FROM_BOX (1024U * BOX_STEP_ALONG)

// A photon of another batch is never in the box.
FUNCTION uint box_place_of(const SceneParams* scene, uint index, bool in_batch) {
    const Place at = place_of(scene, index);
    return at.x * scene->box_steps[0] + at.y * scene->box_steps[1] + at.z * scene->box_steps[2] -
           scene->box_origin + (in_batch ? 0 : FAR_FROM_BOX);
}

#if SOURCE_BOX

// Makes an addition to `cell` or a fainter plane of it. A word of the box that wraps carries into the tally.
FUNCTION void add_through_box(Tally tally, __local uint* box, uint place, Index cell, Addition addition) {
    // Shifts by 18 and by 2 line up the three counts as an offset in bytes, times 2^16.
    const uint offset = place * ((1U << 18) + (1U << 2));
    const bool beyond = (int)(((place & BEYOND_BOX_MASK) | (uint)(addition.word - cell)) != 0) |
                        (int)(offset >= BOX_CELLS << 18);
    if (beyond) {
        atom_add(tally.words + addition.word, (ulong)addition.units);
    } else if (atomic_add((__local uint*)((__local uchar*)box + (offset >> 16)), addition.units) >
               ~addition.units) {
        atom_add(tally.words + cell, 1UL << 32);
    }
}

FUNCTION void clear_box(__local uint* box) {
    for (uint word = get_local_id(0); word < BOX_CELLS; word += get_local_size(0)) {
        box[word] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Adds the box to the sheet that starts at `sheet`.
FUNCTION void deliver_box(const SceneParams* scene, const __local uint* box, GLOBAL Word* sheet) {
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint word = get_local_id(0); word < BOX_CELLS; word += get_local_size(0)) {
        if (box[word] != 0) {
            const uint index = scene->box_index + word % BOX_WIDTH * scene->box_strides[0] +
                               word / BOX_WIDTH % BOX_WIDTH * scene->box_strides[1] +
                               word / (BOX_WIDTH * BOX_WIDTH) * scene->box_strides[2];
            atom_add(sheet + index, (ulong)box[word]);
        }
    }
}

#endif
