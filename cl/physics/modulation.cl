// Light whose intensity is modulated.
//
// Model: a packet carries w exp(-i omega t), so a delay is a negative phase. Along a segment of length L that
// falls as exp(-z s / L), with z = (mua + i omega n) L, and its integral is the start's value times
// L (1 - exp(-z)) / z. Reference: M. Testorf et al., Appl. Opt. 38, 236 (1999).

typedef struct {
    float real, imaginary;
} Complex;

FUNCTION Complex complex_of(float real, float imaginary) {
    const Complex number = {real, imaginary};
    return number;
}

FUNCTION Complex times(Complex a, Complex b) {
    return complex_of(fma(a.real, b.real, -a.imaginary * b.imaginary),
                      fma(a.real, b.imaginary, a.imaginary * b.real));
}

// size x exp(-2 pi i turns)
FUNCTION Complex delayed(float size, float turns) {
    const Angle angle = angle_of_turns(turns);
    return complex_of(size * angle.cosine, -size * angle.sine);
}

// The integral over the track's segment, whose time is that of the end. `frequency` is in turns for each unit
// of time.
FUNCTION Complex modulated_length(const Track* track, float frequency) {
    const float turns = frequency * track->optics.n * track->path;
    const Complex z = complex_of(track->optics.mua * track->path, 2.0F * PI * turns);
    const float size_squared = fma(z.real, z.real, z.imaginary * z.imaginary);
    Complex mean = complex_of(1.0F, 0.0F);
    if (size_squared < SERIES_LIMIT * SERIES_LIMIT) {
        for (int term = 6; term > 1; --term) {
            mean = times(mean, z);
            mean =
                complex_of(fma(mean.real, -1.0F / (float)term, 1.0F), mean.imaginary * (-1.0F / (float)term));
        }
    } else {
        const Complex kept = delayed(decay(z.real), turns);
        const float per_size = reciprocal(size_squared);
        mean = times(complex_of(1.0F - kept.real, -kept.imaginary),
                     complex_of(z.real * per_size, -z.imaginary * per_size));
    }
    return times(mean, delayed(track->weight * track->path, fma(frequency, track->time, -turns)));
}
