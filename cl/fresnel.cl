// A smooth step of refractive index, normal to one axis, for unpolarised light.

typedef struct {
    float reflectance;
    Vector refracted;  // meaningless where the reflectance is 1
} Interface;

// `ratio` is the index behind the photon over the index ahead.
FUNCTION Interface fresnel(Vector direction, int axis, float ratio) {
    const Vector tangent = scaled(with_component(direction, axis, 0.0F), ratio);
    const float cosine_out_squared = 1.0F - inner(tangent, tangent);
    Interface result = {1.0F, direction};
    if (cosine_out_squared > 0.0F) {
        const float normal = component(direction, axis);
        const float cosine_in = fabs(normal);
        const float cosine_out = root(cosine_out_squared);
        const float s = fma(ratio, cosine_in, -cosine_out) * reciprocal(fma(ratio, cosine_in, cosine_out));
        const float p = fma(ratio, cosine_out, -cosine_in) * reciprocal(fma(ratio, cosine_out, cosine_in));
        result.reflectance = 0.5F * fma(s, s, p * p);
        result.refracted = with_component(tangent, axis, normal < 0.0F ? -cosine_out : cosine_out);
    }
    return result;
}
