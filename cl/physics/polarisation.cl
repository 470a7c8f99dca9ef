// Polarised light.
//
// Model: a packet carries a Stokes vector and the axis e1 to which it refers, with e2 = direction x e1. For
// fields E1 and E2 with the time factor exp(-i omega t), Q = |E1|^2 - |E2|^2 and U + iV = 2 E1 conj(E2). Each
// event is drawn with its probability for that vector, so polarisation never changes a weight. Neglects:
// birefringence, optical activity and interference. References: J. C. Ramella-Roman, S. A. Prahl and S. L.
// Jacques, Opt. Express 13, 4420 (2005); C. F. Bohren and D. R. Huffman, Absorption and Scattering of Light
// by Small Particles, sections 2.7 and 4.4.

// Of the meridian frame: towards a growing angle from +z. Along z itself it is x.
FUNCTION Vector meridian_axis(Vector d) {
    const float sideways = fma(d.x, d.x, d.y * d.y);
    return sideways < 1e-20F ? vector(1.0F, 0.0F, 0.0F) : normalised(vector(d.x * d.z, d.y * d.z, -sideways));
}

// x, carried from the nearer pole of z to d by the least turn. An analyser behind a lens on z has this axis.
FUNCTION Vector upright_axis(Vector d) {
    const float k = d.x * reciprocal(1.0F + fabs(d.z));
    return vector(fma(-k, d.x, 1.0F), -k * d.y, -signed_as(d.x, d.z));
}

// The same light, referred to an axis that is turned by `angle` from e1 towards e2.
FUNCTION Stokes turned_stokes(Stokes s, Angle angle) {
    const float cosine = fma(angle.cosine, angle.cosine, -angle.sine * angle.sine);
    const float sine = 2.0F * angle.cosine * angle.sine;
    const Stokes turned = {fma(s.q, cosine, s.u * sine), fma(s.u, cosine, -s.q * sine), s.v};
    return turned;
}

// Rounding could take a vector past full polarisation, and later events would magnify that.
FUNCTION Stokes transformed(Stokes s, Mueller m) {
    const float q = m.s12 + s.q;
    const float u = fma(m.s33, s.u, -m.s34 * s.v);
    const float v = fma(m.s34, s.u, m.s33 * s.v);
    const float polarised = root(fma(q, q, fma(u, u, v * v)));
    const float per_intensity = reciprocal(fmax(fmax(fma(m.s12, s.q, 1.0F), polarised), 1e-20F));
    const Stokes after = {q * per_intensity, u * per_intensity, v * per_intensity};
    return after;
}

// For a vector whose length is 1 but for rounding.
FUNCTION Vector renormalised(Vector v) {
    return scaled(v, fma(-0.5F, inner(v, v), 1.5F));
}

#if POLARISED

FUNCTION void polarise(Track* track, Stokes in_meridian_frame) {
    track->polarisation.stokes = in_meridian_frame;
    track->polarisation.axis = meridian_axis(track->direction);
}

// Referred to the part of `axis` that lies across the track.
FUNCTION Stokes stokes_about(const Track* track, Vector axis) {
    const Vector first = track->polarisation.axis;
    const Vector parts =
        normalised(vector(inner(axis, first), inner(axis, cross_product(track->direction, first)), 0.0F));
    const Angle angle = {parts.x, parts.y};
    return turned_stokes(track->polarisation.stokes, angle);
}

// Given the polar angle, the azimuth has the density 1 + s12 Q, where Q refers to the plane of scattering. A
// quarter turn negates Q, so an even azimuth that takes that turn with probability (1 - s12 Q) / 2 has it.
FUNCTION void scatter_polarised(Track* track, TabledAngle drawn, Angle even) {
    Stokes stokes = turned_stokes(track->polarisation.stokes, even);
    const bool turns = uniform_signed(&track->random) > drawn.mueller.s12 * stokes.q;
    stokes.q = turns ? -stokes.q : stokes.q;
    stokes.u = turns ? -stokes.u : stokes.u;
    const Vector d = track->direction;
    const Vector first = track->polarisation.axis;
    const Vector towards = along(scaled(first, turns ? -even.sine : even.cosine),
                                 turns ? even.cosine : even.sine, cross_product(d, first));
    const Vector ahead = renormalised(along(scaled(d, drawn.polar.cosine), drawn.polar.sine, towards));
    const Vector axis = along(scaled(towards, drawn.polar.cosine), -drawn.polar.sine, d);
    track->direction = ahead;
    track->polarisation.axis = renormalised(along(axis, -inner(axis, ahead), ahead));
    track->polarisation.stokes = transformed(stokes, drawn.mueller);
}

// e2 for light that meets a surface: the direction of s-polarised light. Head on, any will do.
FUNCTION Vector across_incidence(const Track* track, Surface surface) {
    const Vector across = cross_product(track->direction, surface.normal);
    return normalised(
        inner(across, across) > 1e-8F ? across : cross_product(track->direction, track->polarisation.axis));
}

// Referred to the plane of incidence.
FUNCTION Stokes incident_stokes(const Track* track, Surface surface) {
    return stokes_about(track, cross_product(across_incidence(track, surface), track->direction));
}

// For a track that is about to leave a surface in the direction `ahead`.
FUNCTION void pass_polarised(Track* track, Surface surface, Mueller mueller, Vector ahead) {
    const Vector axis = normalised(cross_product(across_incidence(track, surface), ahead));
    track->polarisation.stokes = transformed(incident_stokes(track, surface), mueller);
    track->polarisation.axis = axis;
}

#else

FUNCTION void polarise(Track* track, Stokes in_meridian_frame) {}

FUNCTION Stokes stokes_about(const Track* track, Vector axis) {
    const Stokes none = {0.0F, 0.0F, 0.0F};
    return none;
}

#endif

// As records have it.
FUNCTION Stokes meridian_stokes(const Track* track) {
    return stokes_about(track, meridian_axis(track->direction));
}
