// The phase function: by what angle a scattering event turns a photon.
//
// Model: Henyey and Greenstein's, whose one parameter g is the mean cosine of the angle. The azimuth is
// uniform. Neglects: any direction in the tissue, such as that of fibres. Reference: L. G.
// Henyey and J. L. Greenstein, Astrophys. J. 93, 70 (1941).

// The cosine of a Henyey-Greenstein scattering angle, for s uniform in (-1, 1). This form of the inverse
// distribution does not divide by g, and holds from g = -1 through 0 to 1.
FUNCTION float henyey_greenstein(float g, float s) {
    const float t = (s + g) * reciprocal(fma(g, s, 1.0F));
    return fma(0.5F * g, fma(-t, t, 1.0F), t);
}

// The direction at `polar` from d. A Householder reflection carries the nearer pole of z to d, so no
// direction is special. An error in |d|^2 is multiplied by k^2, whose mean is below 1: it does not build up.
FUNCTION Vector turned(Vector d, Angle polar, Angle azimuth) {
    const float u = polar.sine * azimuth.cosine;
    const float v = polar.sine * azimuth.sine;
    const float sideways = fma(d.x, u, d.y * v);
    const float k = fma(sideways, reciprocal(1.0F + fabs(d.z)), polar.cosine);
    return vector(fma(k, d.x, -u), fma(k, d.y, -v), fma(polar.cosine, d.z, signed_as(sideways, d.z)));
}

// In two dimensions: d turned within the plane normal to `flat_axis`, to the side that `bits` picks.
FUNCTION Vector turned_in_plane(Vector d, Angle polar, uint bits, int flat_axis) {
    const Vector side = flat_axis == 0   ? vector(0.0F, -d.z, d.y)
                        : flat_axis == 1 ? vector(d.z, 0.0F, -d.x)
                                         : vector(-d.y, d.x, 0.0F);
    return normalised(along(scaled(d, polar.cosine), (int)bits < 0 ? -polar.sine : polar.sine, side));
}
