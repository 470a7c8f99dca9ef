// Arithmetic from correctly rounded operations alone, which gives the same bits on every device.
// With NATIVE_MATH, the `quick_` functions, division and roots use the hardware's approximations instead.

#define PI 3.14159265F
#define LN2 0.693147181F

typedef struct {
    float cosine, sine;
} Angle;

FUNCTION float reciprocal(float x) {
#if NATIVE_MATH
    return hardware_reciprocal(x);
#else
    return 1.0F / x;
#endif
}

FUNCTION float root(float x) {
#if NATIVE_MATH
    return hardware_root(x);
#else
    return sqrt(x);
#endif
}

// Devices may keep numbers below 2^-126 or take them as zero. Portable arithmetic settles that for weights.
FUNCTION float flushed(float x) {
    return !NATIVE_MATH && fabs(x) < 0x1p-126F ? 0.0F : x;
}

// For normal, positive x: the series of 2 atanh((m - 1) / (m + 1)) for the mantissa m near 1.
FUNCTION float logarithm2(float x) {
    const int exponent = (int)(as_uint(x) - 0x3f3504f3U) >> 23;
    const float mantissa = as_float(as_uint(x) - ((uint)exponent << 23));
    const float s = (mantissa - 1.0F) * reciprocal(mantissa + 1.0F);
    const float s2 = s * s;
    const float series = fma(s2, fma(s2, fma(s2, 2 / (7 * LN2), 2 / (5 * LN2)), 2 / (3 * LN2)), 2 / LN2);
    return fma(s, series, (float)exponent);
}

// exp(-x) for x >= 0; zero past 80.
FUNCTION float decay(float x) {
    const int halvings = (int)fma(fmin(x, 80.0F), 1 / LN2, 0.5F);
    const float r = fma((float)halvings, -1.90465421e-9F, fma((float)halvings, LN2, -x));
    const float high = fma(r, fma(r, fma(r, 1.0F / 5040, 1.0F / 720), 1.0F / 120), 1.0F / 24);
    const float series = fma(r, fma(r, fma(r, fma(r, high, 1.0F / 6), 0.5F), 1.0F), 1.0F);
    return x < 80.0F ? series * as_float((uint)(127 - halvings) << 23) : 0.0F;
}

// The angle of `bits` / 2^32 turns: Taylor series about the nearer of 0 and pi.
FUNCTION Angle angle_of_bits(uint bits) {
    const float x = (float)(int)(bits << 1) * (PI * 0x1p-32F);
    const float x2 = x * x;
    const float sine_high = fma(x2, fma(x2, -1.0F / 39916800, 1.0F / 362880), -1.0F / 5040);
    const float sine = x * fma(x2, fma(x2, fma(x2, sine_high, 1.0F / 120), -1.0F / 6), 1.0F);
    const float cosine_high =
        fma(x2, fma(x2, fma(x2, 1.0F / 479001600, -1.0F / 3628800), 1.0F / 40320), -1.0F / 720);
    const float cosine = fma(x2, fma(x2, fma(x2, cosine_high, 1.0F / 24), -0.5F), 1.0F);
    const uint flip = (bits + 0x40000000U) & 0x80000000U;
    const Angle angle = {as_float(as_uint(cosine) ^ flip), as_float(as_uint(sine) ^ flip)};
    return angle;
}

FUNCTION Angle angle_of_turns(float turns) {
    return angle_of_bits((uint)((turns - floor(turns)) * 0x1p31F) << 1);
}

FUNCTION Angle angle_of_radians(float angle) {
    return angle_of_turns(angle * (0.5F / PI));
}

// A polar angle, in [0, pi].
FUNCTION Angle angle_of_cosine(float cosine) {
    const Angle angle = {cosine, root(fabs(fma(-cosine, cosine, 1.0F)))};
    return angle;
}

FUNCTION float quick_logarithm2(float x) {
#if NATIVE_MATH
    return hardware_logarithm2(x);
#else
    return logarithm2(x);
#endif
}

FUNCTION Angle quick_angle_of_bits(uint bits) {
#if NATIVE_MATH
    const float x = (float)(int)bits * (PI * 0x1p-31F);
    const Angle angle = {native_cos(x), native_sin(x)};
    return angle;
#else
    return angle_of_bits(bits);
#endif
}

// `size` with its sign flipped if `sign` is negative.
FUNCTION float signed_as(float size, float sign) {
    return as_float(as_uint(size) ^ (as_uint(sign) & 0x80000000U));
}

FUNCTION Vector vector(float x, float y, float z) {
    const Vector v = {x, y, z};
    return v;
}

// from + distance * direction
FUNCTION Vector along(Vector from, float distance, Vector direction) {
    return vector(fma(distance, direction.x, from.x), fma(distance, direction.y, from.y),
                  fma(distance, direction.z, from.z));
}

FUNCTION Vector difference(Vector a, Vector b) {
    return vector(a.x - b.x, a.y - b.y, a.z - b.z);
}

FUNCTION Vector scaled(Vector v, float factor) {
    return vector(v.x * factor, v.y * factor, v.z * factor);
}

// Axis by axis.
FUNCTION Vector product(Vector a, Vector b) {
    return vector(a.x * b.x, a.y * b.y, a.z * b.z);
}

FUNCTION float inner(Vector a, Vector b) {
    return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z));
}

FUNCTION Vector cross_product(Vector a, Vector b) {
    return vector(fma(a.y, b.z, -a.z * b.y), fma(a.z, b.x, -a.x * b.z), fma(a.x, b.y, -a.y * b.x));
}

// The zero vector stays zero.
FUNCTION Vector normalised(Vector v) {
    return scaled(v, reciprocal(root(fmax(inner(v, v), 1e-30F))));
}

FUNCTION float component(Vector v, int axis) {
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

FUNCTION Vector with_component(Vector v, int axis, float value) {
    return vector(axis == 0 ? value : v.x, axis == 1 ? value : v.y, axis == 2 ? value : v.z);
}

// sum + step. A photon may scatter millions of times in one voxel of a dense medium, where a plain sum would
// stall. With DENSE_MEDIA this is Kahan's, and `rest` carries what each addition rounds away.
FUNCTION float grown(float sum, float step, float* rest) {
    if (!DENSE_MEDIA) {
        return sum + step;
    }
    const float owed = step + *rest;
    const float larger = sum + owed;
    *rest = owed - (larger - sum);
    return larger;
}
