// Fixed-point sums. A cell has a word in each of three planes, and a value goes to the one that suits it:
//
//   plane 0: units of 2^-24, for values from 2^-12 up; nearly all traffic goes here, so the cache holds it
//   plane 1: units of 2^-40, for values from 2^-28 up
//   plane 2: units of 2^-56, for fainter ones
//
// The total is an exact integer sum, whatever the order of the additions and the size of the words
// (words.cl). Values are rounded with a dither, so even those below a unit are unbiased.

// Values from this size up take the long way.
#define LARGE_VALUE 16.0F

// Taken from the photon's state without advancing it: what is recorded never changes a path.
FUNCTION float dither_of(Random random) {
    return fraction_of_bits(random.value);
}

// For 0 <= size < LARGE_VALUE. Each plane takes 16 exponents.
FUNCTION uint plane_for(float size) {
    return min((as_uint(LARGE_VALUE) - 1 - as_uint(size)) >> 27, 2U);
}

// What a value is multiplied by, to be in a plane's units.
FUNCTION float scale_of(uint plane) {
    return as_float(as_uint(0x1p24F) + (plane << 27));
}

FUNCTION Addition small_addition(Tally tally, Index cell, float size, float dither) {
    const uint plane = plane_for(size);
    const Addition addition = {cell + plane * tally.words_per_plane,
                               (Word)fma(size, scale_of(plane), dither)};
    return addition;
}

FUNCTION void add_size(Tally tally, Index cell, float size, bool negative, float dither) {
    if (size < LARGE_VALUE) {
        add_units(tally, small_addition(tally, cell, size, dither), negative);
    } else {
        // Such a value has no bits below a unit of plane 0.
        add_many_units(tally.words, tally.words_per_plane, tally.status, cell,
                       (ulong)(fmin(size, 0x1p36F) * 0x1p24F), negative);
    }
}

FUNCTION void add(Tally tally, Index cell, float value, float dither) {
    add_size(tally, cell, fabs(value), false, dither);
}

FUNCTION void add_signed(Tally tally, Index cell, float value, float dither) {
    if (value != 0.0F) {
        add_size(tally, cell, fabs(value), value < 0.0F, dither);
    }
}
