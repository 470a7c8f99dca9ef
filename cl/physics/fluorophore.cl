// The rows of `media` for each wavelength that a photon may have, and the fluorophore in each.
//
// With FLUORESCENT, the labels' rows at the emitted wavelength are followed by those at the exciting one.

FUNCTION uint first_row_of(const Track* track) {
#if FLUORESCENT
    return track->first_row;
#else
    return 0;
#endif
}

FUNCTION bool is_exciting(const Track* track) {
    return first_row_of(track) != 0;
}

FUNCTION float outside_index(const World* world, const Track* track) {
    return FLUORESCENT ? world->media[first_row_of(track)].n : world->scene.outside_n;
}

// Its mua; that times the energy emitted for each unit absorbed; or its lifetime.
FUNCTION float fluorophore_number(const World* world, uint row, uint which) {
    return world->tables[world->scene.fluorophores + FLUOROPHORE_NUMBERS * row + which];
}

FUNCTION float concentration_at(const World* world, int voxel) {
    return CONCENTRATIONS ? world->tables[world->scene.concentrations + (uint)voxel] : 1.0F;
}

// Of a label in the track's voxel. Without CONCENTRATIONS a row's mua has its fluorophore's already.
FUNCTION Optics medium_optics(const World* world, const Track* track, uint label) {
    const uint row = first_row_of(track) + label;
    Optics optics = world->media[row];
    if (CONCENTRATIONS) {
        optics.mua = fma(fluorophore_number(world, row, FLUOROPHORE_MUA),
                         concentration_at(world, track->voxel), optics.mua);
    }
    return optics;
}

// After the track has come to another voxel, perhaps in the same medium.
FUNCTION void renew_absorption(const World* world, Track* track) {
    if (CONCENTRATIONS) {
        track->optics.mua = medium_optics(world, track, track->label).mua;
    }
}
