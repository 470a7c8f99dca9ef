// Moves a tally to the host: only its lit tiles, as 128-bit sums in units of 2^-56.

#define DRAIN_GROUP __attribute__((reqd_work_group_size(TILE_CELLS, 1, 1)))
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

// One work-item a cell of the host's.
__kernel DRAIN_GROUP void mark_tiles(const GLOBAL Word* words, const SceneParams scene, const TallyWindow window,
                                     uint bricked, GLOBAL uchar* lit) {
    const ulong word = word_of(&scene, &window, bricked, get_global_id(0));
    Word any = 0;
    for (uint copy = 0; word != NO_WORD && copy < PLANES * window.slots; ++copy) {
        any |= words[(ulong)copy * window.sheets * window.sheet + word];
    }
    if (any != 0) {
        lit[get_global_id(0) / TILE_CELLS] = 1;
    }
}

#if LONG_WORDS
// Nobody sees these words as they grow, so the host has them looked at every second: far too short for
// 2^34 additions to one word, which would take it from here to overflow.
__kernel void watch_words(const GLOBAL Word* words, GLOBAL Status* status) {
    if (abs((long)words[get_global_id(0)]) >= 1UL << 61) {
        atomic_or(&status->nearly_full, 1U);
    }
}
#endif

// sum + value x 2^shift, for 0 <= shift < 64
FUNCTION ulong2 add_shifted(ulong2 sum, long value, uint shift) {
    const ulong low = sum.x + ((ulong)value << shift);
    return (ulong2)(low, sum.y + (ulong)(value >> (63 - shift) >> 1) + (low < sum.x ? 1 : 0));
}

// One work-item a cell of each listed tile. Writes [tile][batch][cell] and leaves the words zero.
__kernel DRAIN_GROUP void pack_tiles(GLOBAL Word* words, const SceneParams scene, const TallyWindow window, uint bricked,
                                     uint batches, const GLOBAL uint* tiles, GLOBAL ulong2* sums) {
    const size_t listed = get_global_id(0) / TILE_CELLS;
    const size_t within = get_global_id(0) % TILE_CELLS;
    const ulong first = word_of(&scene, &window, bricked, (ulong)tiles[listed] * TILE_CELLS + within);
    const ulong plane = window.plane;
    for (uint batch = 0; batch < batches; ++batch) {
        ulong2 sum = (ulong2)(0, 0);
        for (uint slot = batch; first != NO_WORD && slot < window.slots; slot += batches) {
            GLOBAL Word* word = words + (ulong)slot * window.sheets * window.sheet + first;
            for (uint level = 0; level < 3; ++level) {
                sum = add_shifted(sum, (long)word[level * plane], 32 - 16 * level);
                word[level * plane] = 0;
            }
#if !LONG_WORDS
            sum.y += (ulong)(long)(int)word[3 * plane];
            word[3 * plane] = 0;
#endif
        }
        sums[(listed * batches + batch) * TILE_CELLS + within] = sum;
    }
}
