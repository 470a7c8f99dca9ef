// Reflection and refraction where the refractive index changes.
//
// Model: a smooth, locally flat surface. Snell's law gives the direction beyond it, and the reflectance is
// the mean of Fresnel's for the two polarisations, or with POLARISED that for the packet's own. Neglects:
// roughness, and interference in thin layers. Reference: M. Born and E. Wolf, Principles of Optics,
// section 1.5.

typedef struct {
    float reflectance;
    Vector refracted;  // meaningless where the reflectance is 1
} Interface;

// `ratio` is the index behind the photon over the index ahead.
FUNCTION Interface fresnel(Vector direction, Surface surface, float ratio) {
    const Vector tangent = scaled(with_normal_part(direction, surface, 0.0F), ratio);
    const float cosine_out_squared = 1.0F - inner(tangent, tangent);
    Interface result = {1.0F, direction};
    if (cosine_out_squared > 0.0F) {
        const float normal = normal_part(direction, surface);
        const float cosine_in = fabs(normal);
        const float cosine_out = root(cosine_out_squared);
        const float s = fma(ratio, cosine_in, -cosine_out) * reciprocal(fma(ratio, cosine_in, cosine_out));
        const float p = fma(ratio, cosine_out, -cosine_in) * reciprocal(fma(ratio, cosine_out, cosine_in));
        result.reflectance = 0.5F * fma(s, s, p * p);
        result.refracted = with_normal_part(tangent, surface, normal < 0.0F ? -cosine_out : cosine_out);
    }
    return result;
}

#if POLARISED

// What a surface does to the light that it reflects and to the light that it transmits.
typedef struct {
    float reflectance;  // of unpolarised light
    Mueller reflected, transmitted;
} SurfaceMueller;

// Both fields refer to e1 = e2 x direction, so head on the amplitudes r_p and r_s have opposite signs. Past
// the critical angle the far cosine is imaginary, and each field is delayed by its own phase.
FUNCTION SurfaceMueller surface_mueller(Vector direction, Surface surface, float ratio) {
    const Vector tangent = scaled(with_normal_part(direction, surface, 0.0F), ratio);
    const float out_squared = 1.0F - inner(tangent, tangent);
    const float cosine_in = fabs(normal_part(direction, surface));
    const float cosine_out = root(fabs(out_squared));
    SurfaceMueller result = {1.0F, {0.0F, 1.0F, 0.0F}, {0.0F, 1.0F, 0.0F}};
    if (out_squared > 0.0F) {
        const float s = fma(ratio, cosine_in, -cosine_out) * reciprocal(fma(ratio, cosine_in, cosine_out));
        const float p = fma(-ratio, cosine_out, cosine_in) * reciprocal(fma(ratio, cosine_out, cosine_in));
        const float difference = 0.5F * fma(p, p, -s * s);
        result.reflectance = 0.5F * fma(s, s, p * p);
        const float per_reflected = reciprocal(fmax(result.reflectance, 1e-20F));
        const float per_transmitted = reciprocal(fmax(1.0F - result.reflectance, 1e-20F));
        result.reflected.s12 = difference * per_reflected;
        result.reflected.s33 = p * s * per_reflected;
        result.transmitted.s12 = -difference * per_transmitted;
        result.transmitted.s33 = root(fabs(fma(-p, p, 1.0F) * fma(-s, s, 1.0F))) * per_transmitted;
    } else {
        // r_p conj(r_s) is this over its conjugate.
        const Complex half_turn =
            times(complex_of(cosine_in, -ratio * cosine_out), complex_of(ratio * cosine_in, cosine_out));
        const Vector parts = normalised(vector(half_turn.real, half_turn.imaginary, 0.0F));
        result.reflected.s33 = fma(parts.x, parts.x, -parts.y * parts.y);
        result.reflected.s34 = 2.0F * parts.x * parts.y;
    }
    return result;
}

#endif

// `fresnel` for the track's own light.
FUNCTION Interface interface_for(const Track* track, Surface surface, float ratio) {
    Interface split = fresnel(track->direction, surface, ratio);
#if POLARISED
    const float s12 = surface_mueller(track->direction, surface, ratio).reflected.s12;
    split.reflectance *= fma(s12, incident_stokes(track, surface).q, 1.0F);
#endif
    return split;
}

FUNCTION void refract(Track* track, MAYBE_UNUSED Surface surface, MAYBE_UNUSED float ratio,
                      Vector refracted) {
#if POLARISED
    pass_polarised(track, surface, surface_mueller(track->direction, surface, ratio).transmitted, refracted);
#endif
    track->direction = refracted;
}

// Before the track's direction is mirrored. A mirror is a plane of symmetry, and so a perfect conductor.
FUNCTION void reflect_polarisation(MAYBE_UNUSED Track* track, MAYBE_UNUSED Surface surface,
                                   MAYBE_UNUSED float n_ahead, MAYBE_UNUSED bool is_mirror) {
#if POLARISED
    const Mueller conductor = {0.0F, -1.0F, 0.0F};
    const float ratio = track->optics.n * reciprocal(n_ahead);
    pass_polarised(track, surface,
                   is_mirror ? conductor : surface_mueller(track->direction, surface, ratio).reflected,
                   mirrored(track->direction, surface));
#endif
}

// Inside the tissue the whole packet is reflected with Fresnel's probability, and otherwise refracted. A
// track that is not transmitted is left for the caller to reflect.
FUNCTION bool is_transmitted_from(Track* track, Surface surface, float n_behind, float n_ahead) {
    if (n_ahead == n_behind) {
        return true;
    }
    const float ratio = n_behind * reciprocal(n_ahead);
    const Interface split = interface_for(track, surface, ratio);
    if (uniform(&track->random) < split.reflectance) {
        return false;
    }
    refract(track, surface, ratio, split.refracted);
    return true;
}

FUNCTION bool is_transmitted(Track* track, Surface surface, float n_ahead) {
    return is_transmitted_from(track, surface, track->optics.n, n_ahead);
}

// At the first surface the weight is split instead. Gives the weight that is reflected.
FUNCTION float enter_specularly(Track* track, Surface surface, float outside_n) {
    const float ratio = outside_n * reciprocal(track->optics.n);
    const Interface split = interface_for(track, surface, ratio);
    const float reflected = track->weight * split.reflectance;
    track->weight = flushed(track->weight * (1.0F - split.reflectance));
    refract(track, surface, ratio, split.refracted);
    return reflected;
}
