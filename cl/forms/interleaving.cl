// Patterns that share their photons make one deposit each, to the same voxel. With INTERLEAVED their cells
// lie side by side, so that one request to a GPU's cache serves four of them (pooling.cl). A slot of the
// volume tally is then [gate][cell][pattern], and each gate takes the room of all its sheets.

FUNCTION uint interleaved_cells(const SceneParams* scene) {
    return INTERLEAVED_CELLS(scene->patterns);
}

// The first pattern's cell, within a slot.
FUNCTION Index interleaved_cell(const SceneParams* scene, const TallySection* section, uint gate,
                                uint in_sheet) {
    return (Index)gate * scene->patterns * section->cells_per_sheet +
           (Index)in_sheet * interleaved_cells(scene);
}

// For a cell of the host's, which has [pattern][gate][cell].
FUNCTION ulong interleaved_from(const SceneParams* scene, const TallySection* section, ulong cell) {
    const uint sheet = (uint)(cell / scene->cells_per_sheet);
    return interleaved_cell(scene, section, sheet % scene->gates, (uint)(cell % scene->cells_per_sheet)) +
           sheet / scene->gates;
}

// The inverse of that.
FUNCTION ulong separated_from(const SceneParams* scene, const TallySection* section, ulong cell) {
    const ulong gate_cells = (ulong)scene->patterns * section->cells_per_sheet;
    const ulong in_gate = cell % gate_cells;
    const ulong sheet = in_gate % interleaved_cells(scene) * scene->gates + cell / gate_cells;
    return sheet * scene->cells_per_sheet + in_gate / interleaved_cells(scene);
}
