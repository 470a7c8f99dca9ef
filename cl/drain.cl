// Moves a tally to the host: only its lit tiles, as 128-bit sums in units of 2^-56.

// One work-item a cell of one slot.
__kernel void mark_tiles(const GLOBAL uint* words, ulong cells, uint slots, GLOBAL uchar* lit) {
    const size_t cell = get_global_id(0);
    uint any = 0;
    for (uint copy = 0; copy < 4 * slots; ++copy) {
        any |= words[copy * cells + cell];
    }
    if (any != 0) {
        lit[cell / TILE_CELLS] = 1;
    }
}

// One work-item a cell of each listed tile. Writes [tile][batch][cell] and leaves the words zero.
__kernel void pack_tiles(GLOBAL uint* words, ulong cells, uint slots, uint batches, const GLOBAL uint* tiles,
                         GLOBAL ulong2* sums) {
    const size_t listed = get_global_id(0) / TILE_CELLS;
    const size_t within = get_global_id(0) % TILE_CELLS;
    const ulong plane = cells * slots;
    for (uint batch = 0; batch < batches; ++batch) {
        ulong2 sum = (ulong2)(0, 0);
        for (uint slot = batch; slot < slots; slot += batches) {
            GLOBAL uint* word = words + slot * cells + (ulong)tiles[listed] * TILE_CELLS + within;
            const ulong coarse = (ulong)word[0] << 32;
            const ulong fine = ((ulong)word[plane] << 16) + word[2 * plane];
            sum.y += (ulong)(long)(int)word[3 * plane] + (sum.x + coarse < coarse ? 1 : 0);
            sum.x += coarse;
            sum.y += sum.x + fine < fine ? 1 : 0;
            sum.x += fine;
            word[0] = word[plane] = word[2 * plane] = word[3 * plane] = 0;
        }
        sums[(listed * batches + batch) * TILE_CELLS + within] = sum;
    }
}
