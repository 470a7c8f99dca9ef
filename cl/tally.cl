// Fixed-point sums, from 32-bit atomics alone. A cell is four words, each in a plane of its own:
//
//   plane 0: units of 2^-24, for values from 2^-12 up; nearly all traffic goes here, so the cache holds it
//   plane 1: units of 2^-40, for values from 2^-28 up
//   plane 2: units of 2^-56, for fainter ones
//   plane 3: units of 2^8, signed
//
// A word that wraps carries into the next coarser plane. The total is an exact integer sum, whatever the
// order of the additions. Values are rounded with a dither, so even those below a unit are unbiased.

#if WIDE_INDEX
typedef ulong Index;
#else
typedef uint Index;
#endif

typedef struct {
    GLOBAL uint* words;
    Index plane;
    GLOBAL Status* status;
} Tally;

// An atomic addition whose carry has not been looked at. Looking later hides the wait for memory.
typedef struct {
    Index word;
    uint before, units;
} Addition;

// Taken from the photon's state without advancing it: what is recorded never changes a path.
FUNCTION float dither_of(Random random) {
    return fraction_of_bits(random.value);
}

FUNCTION Addition add_units(Tally tally, Index word, uint units, bool negative) {
    const Addition addition = {word, atomic_add(tally.words + word, negative ? -units : units), units};
    return addition;
}

FUNCTION void add_to_top(Tally tally, Index cell, uint units, bool negative) {
    const int before = (int)add_units(tally, cell + 3 * tally.plane, units, negative).before;
    if (abs(before) + units >= 1U << 29) {
        atomic_or(&tally.status->nearly_full, 1U);
    }
}

FUNCTION void carry(Tally tally, Addition addition, bool negative) {
    while (negative ? addition.before < addition.units : addition.before > ~addition.units) {
        if (addition.word < tally.plane) {
            add_to_top(tally, addition.word, 1, negative);
            break;
        }
        addition = add_units(tally, addition.word - tally.plane, 1U << 16, negative);
    }
}

// `size` is not negative. The caller must pass the result to `carry`.
FUNCTION Addition begin_addition(Tally tally, Index cell, float size, bool negative, float dither) {
    if (size >= 256.0F) {
        const float top = floor(size * 0x1p-8F);
        add_to_top(tally, cell, (uint)fmin(top, 0x1p29F), negative);
        size = fma(top, -256.0F, size);
    }
    const bool bright = size >= 0x1p-12F;
    const bool faint = size < 0x1p-28F;
    const uint units = (uint)fma(size, bright ? 0x1p24F : faint ? 0x1p56F : 0x1p40F, dither);
    return add_units(tally, cell + (bright ? 0 : faint ? 2 * tally.plane : tally.plane), units, negative);
}

FUNCTION void add(Tally tally, Index cell, float value, float dither) {
    carry(tally, begin_addition(tally, cell, value, false, dither), false);
}

FUNCTION void add_signed(Tally tally, Index cell, float value, float dither) {
    if (value != 0.0F) {
        carry(tally, begin_addition(tally, cell, fabs(value), value < 0.0F, dither), value < 0.0F);
    }
}
