// Moves a tally to the host: only its lit tiles, as 128-bit sums in units of 2^-56.

// One work-item a cell of one slot.
__kernel void mark_tiles(const GLOBAL Word* words, ulong cells, uint slots, GLOBAL uchar* lit) {
    const size_t cell = get_global_id(0);
    Word any = 0;
    for (uint copy = 0; copy < PLANES * slots; ++copy) {
        any |= words[copy * cells + cell];
    }
    if (any != 0) {
        lit[cell / TILE_CELLS] = 1;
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
__kernel void pack_tiles(GLOBAL Word* words, ulong cells, uint slots, uint batches, const GLOBAL uint* tiles,
                         GLOBAL ulong2* sums) {
    const size_t listed = get_global_id(0) / TILE_CELLS;
    const size_t within = get_global_id(0) % TILE_CELLS;
    const ulong plane = cells * slots;
    for (uint batch = 0; batch < batches; ++batch) {
        ulong2 sum = (ulong2)(0, 0);
        for (uint slot = batch; slot < slots; slot += batches) {
            GLOBAL Word* word = words + slot * cells + (ulong)tiles[listed] * TILE_CELLS + within;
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
