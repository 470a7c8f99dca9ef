// Fluorescence: a photon is launched at the exciting wavelength, and lives again at the emitted one.
//
// Model: along the exciting path, light is emitted in proportion to what the fluorophore absorbs. All of it
// starts from one point of that path, drawn in that proportion, so even a faint dye gets a photon from each
// that meets it. Emission is isotropic and unpolarised, after an exponential delay. Neglects: bleaching,
// saturation, and that emitted light may be emitted again. References: J. Swartling et al., J. Opt. Soc. Am.
// A 20, 714 (2003); M. T. Chao, Biometrika 69, 653 (1982), for drawing from a stream.

#if FLUORESCENT

// A copy of a guided photon starts with none: what came before it stays with the first copy.
FUNCTION void clear_emission(Track* track) {
    track->emission.weight = track->emission.threshold = 0.0F;
}

FUNCTION void start_exciting(const SceneParams* scene, Track* track) {
    track->first_row = scene->labels;
    clear_emission(track);
}

// The mean of exp(-depth) from 0 to `depth`.
FUNCTION float mean_decay(float depth) {
    return depth < 0.03F ? fma(depth, fma(depth, 1.0F / 6, -0.5F), 1.0F)
                         : (1.0F - decay(depth)) * reciprocal(depth);
}

// The share of a flight of that optical depth within which the share `u` of its absorption lies.
FUNCTION float share_of_flight(float depth, float u) {
    return depth < 0.01F
               ? u * fma(-0.5F * depth, 1.0F - u, 1.0F)
               : fmin(fabs(logarithm2(fma(u, decay(depth) - 1.0F, 1.0F))) * LN2 * reciprocal(depth), 1.0F);
}

// Before the track flies straight for `distance`. The point is to move into this flight with the probability
// of its share of the sum so far, and so stays until that sum has grown by 1 over a uniform number. The draws
// come from a stream of their own, so that the exciting path is the same at every emitted wavelength.
FUNCTION void excite(const World* world, Track* track, float distance) {
    if (!is_exciting(track)) {
        return;
    }
    const float coefficient =
        fluorophore_number(world, track->first_row + track->label, FLUOROPHORE_EMISSION) *
        concentration_at(world, track->voxel);
    const float length = fmin(distance, path_in_window(&world->scene, track) - track->path);
    if (!(coefficient > 0.0F && length > 0.0F)) {
        return;
    }
    Emission* emission = &track->emission;
    const float depth = track->optics.mua * length;
    emission->weight += flushed(flushed(coefficient * length * mean_decay(depth)) * weight_now(track));
    if (emission->weight > emission->threshold) {
        emission->random = branched_stream(track->random, as_uint(emission->weight));
        const float flown = length * share_of_flight(depth, uniform(&emission->random));
        emission->threshold = emission->weight * reciprocal(1.0F - uniform(&emission->random));
        emission->offset = into_voxel(along(track->offset, flown, heading_of(track)));
        emission->time = fma(flown, track->optics.n, time_now(track));
        emission->voxel = track->voxel;
        emission->label = track->label;
    }
}

// Turns an exciting track that has ended into the light that it made, which still needs its optics and its
// first distance. False if there is none.
FUNCTION bool become_emission(const World* world, Track* track) {
    if (!(track->emission.weight > 0.0F)) {
        return false;
    }
    track->random = track->emission.random;
    track->offset = track->emission.offset;
    track->voxel = track->emission.voxel;
    track->label = track->emission.label;
    track->weight = track->emission.weight;
    const float lifetime = fluorophore_number(world, track->first_row + track->label, FLUOROPHORE_LIFETIME);
    track->time = fma(exponential2(random_bits(&track->random)), LN2 * lifetime, track->emission.time);
    track->first_row = 0;
    const Angle polar = angle_of_cosine(uniform_signed(&track->random));
    const uint azimuth = random_bits(&track->random);
    const int flat_axis = world->scene.flat_axis;
    track->direction =
        FLAT ? turned_in_plane(with_component(vector(0.0F, 0.0F, 0.0F), (flat_axis + 1) % 3, 1.0F),
                               angle_of_bits(azimuth), 0, flat_axis)
             : turned(vector(0.0F, 0.0F, 1.0F), polar, angle_of_bits(azimuth));
    const Stokes unpolarised = {0.0F, 0.0F, 0.0F};
    polarise(track, unpolarised);
    return true;
}

#else

FUNCTION void clear_emission(Track* track) {}
FUNCTION void start_exciting(const SceneParams* scene, Track* track) {}
FUNCTION void excite(const World* world, Track* track, float distance) {}
FUNCTION bool become_emission(const World* world, Track* track) {
    return false;
}

#endif
