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

// The inverse of `word_of`, for bricks.
FUNCTION ulong cell_of(const SceneParams* scene, const TallyWindow* window, ulong word) {
    return word / window->sheet * scene->sheet + index_in_bricks(scene, (uint)(word % window->sheet));
}

// A driver's own fill cannot be trusted past the first few gigabytes of a buffer.
__kernel KERNEL_GROUP void clear_words(GLOBAL Word* words, ulong count) {
    for (ulong tile = get_group_id(0); tile < count / TILE_CELLS; tile += get_num_groups(0)) {
        for (uint within = get_local_id(0); within < TILE_CELLS; within += get_local_size(0)) {
            words[tile * TILE_CELLS + within] = 0;
        }
    }
}

// Whether any slot or plane holds something in `count` cells from `first`.
FUNCTION bool any_lit(const GLOBAL Word* words, const TallyWindow* window, ulong first, uint count) {
    Word any = 0;
    for (uint copy = 0; any == 0 && copy < PLANES * window->slots; ++copy) {
        for (uint i = 0; i < count; ++i) {
            any |= words[(ulong)copy * window->sheets * window->sheet + first + i];
        }
    }
    return any != 0;
}

// Marks the host's tiles that hold anything. Each work-item looks at a run of cells as they are stored.
__kernel KERNEL_GROUP void mark_tiles(const GLOBAL Word* words, const SceneParams scene,
                                      const TallyWindow window, uint bricked, GLOBAL uchar* lit) {
    const uint run = LOCKSTEP ? 1 : TILE_CELLS;
    for (ulong first = get_global_id(0) * run; first < (ulong)window.sheets * window.sheet;
         first += get_global_size(0) * run) {
        if (!any_lit(words, &window, first, run)) {
            continue;
        }
        if (!BRICKS || !bricked) {
            lit[first / TILE_CELLS] = 1;
            continue;
        }
        for (ulong word = first; word < first + run; ++word) {
            if (run == 1 || any_lit(words, &window, word, 1)) {
                lit[cell_of(&scene, &window, word) / TILE_CELLS] = 1;
            }
        }
    }
}

#if LONG_WORDS
// Nobody sees these words as they grow, so the host has them looked at every second: far too short for
// photons to add the 2^38 voxel lengths to one word that would take it from here to overflow.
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
