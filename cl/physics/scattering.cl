// Scattering: how far a photon flies, and where it then turns.
//
// Model: independent events, so free paths are exponential with mean 1 / mus. MCML draws them from mua + mus
// and drops weight at each event. Here absorption acts along the path instead (absorption.cl), which has the
// same mean and less noise, and makes a path independent of mua.
// Neglects: coherence, and any change of wavelength at an event.
// Reference: L. Wang, S. L. Jacques and L. Zheng, Comput. Methods Programs Biomed. 47, 131 (1995).

// With ISOTROPIC_LATER, a photon that has scattered often enough goes on in an equivalent isotropic medium.
FUNCTION bool scatters_isotropically(const SceneParams* scene, const Track* track) {
    return ISOTROPIC_LATER && track->scatterings == scene->isotropic_after;
}

// That medium: it has the reduced coefficient mus (1 - g), and g = 0.
FUNCTION Optics reduced(Optics optics) {
    optics.median_free_path =
        fmin(optics.median_free_path * reciprocal(fmax(1.0F - optics.g, 1e-20F)), CLEAR_FREE_PATH);
    optics.g = 0.0F;
    return optics;
}

// What one scattering event did.
typedef struct {
    Vector incoming;        // the direction before it
    float cosine;           // of the angle turned
    bool turned_isotropic;  // it was the last before `scatters_isotropically`
} Deflection;

// In a medium without a phase function of its own.
FUNCTION TabledAngle common_angle(const World* world, const Track* track, uint bits) {
    const SceneParams* scene = &world->scene;
    const TabledAngle drawn = {
        angle_of_cosine(PHASE_TABLE && !scatters_isotropically(scene, track)
                            ? interpolated(bits, world->tables + scene->phase_table, scene->phases)
                            : henyey_greenstein(track->optics.g, signed_fraction_of_bits(bits)))};
    return drawn;
}

// Turns the track, and draws the distance to its next event. Two draws serve for all three numbers.
FUNCTION Deflection deflect(const World* world, Track* track) {
    const SceneParams* scene = &world->scene;
    const uint angle_bits = random_bits(&track->random);
    const uint distance_bits = random_bits(&track->random);
    const uint table = phase_table_of(world, first_row_of(track) + track->label);
    const TabledAngle drawn = POLARISED || (table != 0 && !scatters_isotropically(scene, track))
                                  ? tabled_angle(world->tables + table, angle_bits)
                                  : common_angle(world, track, angle_bits);
    const Angle polar = drawn.polar;
    const uint azimuth = spare_bits(angle_bits, distance_bits);
    Deflection deflection = {track->direction, polar.cosine, false};

#if POLARISED
    scatter_polarised(track, drawn, quick_angle_of_bits(azimuth));
#else
    track->direction = FLAT ? turned_in_plane(track->direction, polar, azimuth, scene->flat_axis)
                            : turned(track->direction, polar, quick_angle_of_bits(azimuth));
#endif

    if (ISOTROPIC_LATER && track->scatterings < scene->isotropic_after &&
        ++track->scatterings == scene->isotropic_after) {
        track->optics = reduced(track->optics);
        deflection.turned_isotropic = true;
    }
    track->to_scatter = exponential2(distance_bits) * track->optics.median_free_path;
    return deflection;
}

// In median free paths. A distance stays above zero, so that no photon scatters in a clear medium.
#define LEAST_DRAW 1e-9F

FUNCTION void draw_first_distance(Track* track) {
    track->to_scatter =
        fmax(exponential2(random_bits(&track->random)), LEAST_DRAW) * track->optics.median_free_path;
}

// The distance that is left carries over to the new medium, in units of the free path.
FUNCTION void enter_medium(Track* track, uint label, Optics optics) {
    track->to_scatter = fmax(track->to_scatter * reciprocal(track->optics.median_free_path), LEAST_DRAW) *
                        optics.median_free_path;
    track->optics = optics;
    track->label = label;
}
