// Moves a tally to the host: only its lit tiles, as 128-bit sums in units of 2^-56.

#define NO_WORD (~0UL)

// Where slot 0 of plane 0 keeps a cell of the host's. Only the volume is `rearranged`.
FUNCTION ulong word_of(const SceneParams* scene, const TallySection* section, uint rearranged, ulong cell) {
    if (!(BRICKS || INTERLEAVED) || !rearranged) {
        return cell;
    }
    if (INTERLEAVED) {
        return interleaved_from(scene, section, cell);
    }
    const uint index = (uint)(cell % scene->cells_per_sheet);
    const ulong sheet = cell / scene->cells_per_sheet * section->cells_per_sheet;
    return index >= scene->grid_cells ? sheet + scene->brick_cells + (index - scene->grid_cells)
           : index < (uint)scene->stride_z * (scene->size_z + 2) ? sheet + stored_cell(scene, index)
                                                                 : NO_WORD;
}

// The inverse of `word_of`, for a tally that is rearranged.
FUNCTION ulong cell_of(const SceneParams* scene, const TallySection* section, ulong word) {
    if (INTERLEAVED) {
        return separated_from(scene, section, word);
    }
    const uint index = (uint)(word % section->cells_per_sheet);
    return word / section->cells_per_sheet * scene->cells_per_sheet +
           (index < scene->brick_cells ? index_in_bricks(scene, index)
                                       : scene->grid_cells + (index - scene->brick_cells));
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
FUNCTION bool any_lit(const GLOBAL Word* words, const TallySection* section, ulong first, uint count) {
    Word any = 0;
    for (uint copy = 0; any == 0 && copy < PLANES * section->slots; ++copy) {
        for (uint i = 0; i < count; ++i) {
            any |= words[(ulong)copy * section->sheets * section->cells_per_sheet + first + i];
        }
    }
    return any != 0;
}

// Marks the host's tiles that hold anything. Each work-item looks at a stretch of cells as they are stored.
__kernel KERNEL_GROUP void mark_tiles(const GLOBAL Word* words, const SceneParams scene,
                                      const TallySection section, uint rearranged, GLOBAL uchar* lit) {
    const uint stretch = LOCKSTEP ? 1 : TILE_CELLS;
    for (ulong first = get_global_id(0) * stretch; first < (ulong)section.sheets * section.cells_per_sheet;
         first += get_global_size(0) * stretch) {
        if (!any_lit(words, &section, first, stretch)) {
            continue;
        }
        if (!(BRICKS || INTERLEAVED) || !rearranged) {
            lit[first / TILE_CELLS] = 1;
            continue;
        }
        for (ulong word = first; word < first + stretch; ++word) {
            if (stretch == 1 || any_lit(words, &section, word, 1)) {
                lit[cell_of(&scene, &section, word) / TILE_CELLS] = 1;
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
FUNCTION ulong2 take_words(ulong2 sum, GLOBAL Word* word, ulong words_per_plane) {
    for (uint plane = 0; plane < 3; ++plane) {
        sum = add_shifted(sum, (long)word[plane * words_per_plane], 32 - 16 * plane);
        word[plane * words_per_plane] = 0;
    }
#if !LONG_WORDS
    sum.y += (ulong)(long)(int)word[3 * words_per_plane];
    word[3 * words_per_plane] = 0;
#endif
    return sum;
}

// Writes the listed tiles as [tile][batch][cell].
__kernel KERNEL_GROUP void pack_tiles(GLOBAL Word* words, const SceneParams scene, const TallySection section,
                                      uint rearranged, uint count, uint batches, const GLOBAL uint* tiles,
                                      GLOBAL ulong2* sums) {
    for (uint row = get_group_id(0); row < count * batches; row += get_num_groups(0)) {
        const ulong tile = tiles[row / batches];
        for (uint within = get_local_id(0); within < TILE_CELLS; within += get_local_size(0)) {
            const ulong first = word_of(&scene, &section, rearranged, tile * TILE_CELLS + within);
            ulong2 sum = (ulong2)(0, 0);
            for (uint slot = row % batches; first != NO_WORD && slot < section.slots; slot += batches) {
                sum = take_words(sum, words + (ulong)slot * section.sheets * section.cells_per_sheet + first,
                                 section.words_per_plane);
            }
            sums[row * TILE_CELLS + within] = sum;
        }
    }
}
