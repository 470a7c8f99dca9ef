// Moves a tally to the host: only its lit tiles, as 128-bit sums in units of 2^-56.

#define NO_WORD (~0UL)

// Where slot 0 of plane 0 keeps a cell of the host's. Only the volume is `bricked`.
FUNCTION ulong word_of(const SceneParams* scene, const TallyWindow* window, uint bricked, ulong cell) {
    if (!BRICKS || !bricked) {
        return cell;
    }
    const uint index = (uint)(cell % scene->sheet);
    const bool in_grid = index < (uint)scene->stride_z * (scene->size_z + 2);
    return in_grid ? cell / scene->sheet * window->sheet + stored_cell(scene, index) : NO_WORD;
}

// A driver's own fill cannot be trusted past the first few gigabytes of a buffer.
__kernel KERNEL_GROUP void clear_words(GLOBAL Word* words, ulong count) {
    for (ulong tile = get_group_id(0); tile < count / TILE_CELLS; tile += get_num_groups(0)) {
        for (uint within = get_local_id(0); within < TILE_CELLS; within += get_local_size(0)) {
            words[tile * TILE_CELLS + within] = 0;
        }
    }
}

// Work-groups take tiles in turn, and their work-items the cells.
__kernel KERNEL_GROUP void mark_tiles(const GLOBAL Word* words, const SceneParams scene,
                                      const TallyWindow window, uint bricked, ulong count,
                                      GLOBAL uchar* lit) {
    for (ulong tile = get_group_id(0); tile < count; tile += get_num_groups(0)) {
        Word any = 0;
        for (uint copy = 0; any == 0 && copy < PLANES * window.slots; ++copy) {
            for (uint within = get_local_id(0); within < TILE_CELLS; within += get_local_size(0)) {
                const ulong word = word_of(&scene, &window, bricked, tile * TILE_CELLS + within);
                any |=
                    BRICKS && word == NO_WORD ? 0 : words[(ulong)copy * window.sheets * window.sheet + word];
            }
        }
        if (any != 0) {
            lit[tile] = 1;
        }
    }
}

#if LONG_WORDS
// Nobody sees these words as they grow, so the host has them looked at every second: far too short for
// 2^34 additions to one word, which would take it from here to overflow.
__kernel void watch_words(const GLOBAL Word* words, ulong count, GLOBAL Status* status) {
    for (ulong word = get_global_id(0); word < count; word += get_global_size(0)) {
        if (abs((long)words[word]) >= 1UL << 61) {
            atomic_or(&status->nearly_full, 1U);
        }
    }
}
#endif

// sum + value x 2^shift, for 0 <= shift < 64
FUNCTION ulong2 add_shifted(ulong2 sum, long value, uint shift) {
    const ulong low = sum.x + ((ulong)value << shift);
    return (ulong2)(low, sum.y + (ulong)(value >> (63 - shift) >> 1) + (low < sum.x ? 1 : 0));
}

// Adds a cell's words in one slot to `sum`, and leaves them zero.
FUNCTION ulong2 take_words(ulong2 sum, GLOBAL Word* word, ulong plane) {
    for (uint level = 0; level < 3; ++level) {
        sum = add_shifted(sum, (long)word[level * plane], 32 - 16 * level);
        word[level * plane] = 0;
    }
#if !LONG_WORDS
    sum.y += (ulong)(long)(int)word[3 * plane];
    word[3 * plane] = 0;
#endif
    return sum;
}

// Writes the listed tiles as [tile][batch][cell].
__kernel KERNEL_GROUP void pack_tiles(GLOBAL Word* words, const SceneParams scene, const TallyWindow window,
                                      uint bricked, uint count, uint batches, const GLOBAL uint* tiles,
                                      GLOBAL ulong2* sums) {
    for (uint row = get_group_id(0); row < count * batches; row += get_num_groups(0)) {
        const ulong tile = tiles[row / batches];
        for (uint within = get_local_id(0); within < TILE_CELLS; within += get_local_size(0)) {
            const ulong first = word_of(&scene, &window, bricked, tile * TILE_CELLS + within);
            ulong2 sum = (ulong2)(0, 0);
            for (uint slot = row % batches; first != NO_WORD && slot < window.slots; slot += batches) {
                sum =
                    take_words(sum, words + (ulong)slot * window.sheets * window.sheet + first, window.plane);
            }
            sums[row * TILE_CELLS + within] = sum;
        }
    }
}
