// Which medium a photon finds in a voxel of tissue.

// A voxel of two labels acts as one of them, drawn anew at each entry.
FUNCTION uint drawn_label(const World* world, Track* track, uint label) {
    if (!MIXED_LABELS) {
        return label;
    }
    const uint mix = world->voxel_mix[track->voxel];
    return uniform_below(&track->random, 32767) < mix >> 16 ? mix & 0xffff : label;
}

// Zeros, unless each voxel has its own.
FUNCTION Optics optics_in_voxel(const World* world, uint cell) {
    if (!VOXEL_OPTICS) {
        const Optics none = {0.0F, 0.0F, 0.0F, 0.0F};
        return none;
    }
    if (VOXEL_OPTICS == 4) {
        return ((const GLOBAL Optics*)world->voxel_optics)[cell];
    }
    const float2 own = ((const GLOBAL float2*)world->voxel_optics)[cell];
    const Optics optics = {own.x, own.y, world->scene.voxel_g, world->scene.voxel_n};
    return optics;
}

// The properties that the input gives the photon's voxel: its label's, or its own. Those are stored as the
// volume tally is, so the photon's place must be up to date (tally/place.cl).
FUNCTION Optics given_optics(const World* world, const Photon* p, uint label) {
    return VOXEL_OPTICS ? optics_in_voxel(world, p->place.brick_cell)
                        : medium_optics(world, &p->track, label);
}

// The properties by which a track walks, where it is given these.
FUNCTION Optics as_walked(const SceneParams* scene, const Track* track, Optics given) {
    return scatters_isotropically(scene, track) ? reduced(given) : given;
}

FUNCTION Optics optics_of(const World* world, const Photon* p, uint label) {
    return as_walked(&world->scene, &p->track, given_optics(world, p, label));
}
