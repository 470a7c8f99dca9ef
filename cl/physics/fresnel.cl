// Reflection and refraction where the refractive index changes.
//
// Model: a smooth, locally flat surface. Snell's law gives the direction beyond it, and the reflectance is
// the mean of Fresnel's for the two polarisations. Neglects: polarisation, roughness, and interference in
// thin layers. Reference: M. Born and E. Wolf, Principles of Optics, section 1.5.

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

// Inside the tissue the whole packet is reflected with Fresnel's probability, and otherwise refracted. A
// track that is not transmitted is left for the caller to reflect.
FUNCTION bool is_transmitted_from(Track* track, Surface surface, float n_behind, float n_ahead) {
    if (n_ahead == n_behind) {
        return true;
    }
    const Interface split = fresnel(track->direction, surface, n_behind * reciprocal(n_ahead));
    if (uniform(&track->random) < split.reflectance) {
        return false;
    }
    track->direction = split.refracted;
    return true;
}

FUNCTION bool is_transmitted(Track* track, Surface surface, float n_ahead) {
    return is_transmitted_from(track, surface, track->optics.n, n_ahead);
}

// At the first surface the weight is split instead. Gives the weight that is reflected.
FUNCTION float enter_specularly(Track* track, Surface surface, float outside_n) {
    const Interface split = fresnel(track->direction, surface, outside_n * reciprocal(track->optics.n));
    const float reflected = track->weight * split.reflectance;
    track->weight = flushed(track->weight * (1.0F - split.reflectance));
    track->direction = split.refracted;
    return reflected;
}
