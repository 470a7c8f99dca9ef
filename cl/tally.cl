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

// Values from this size up take the long way.
#define LARGE_VALUE 16.0F

FUNCTION uint add_units(GLOBAL uint* word, uint units, bool negative) {
    return atomic_add(word, negative ? -units : units);
}

FUNCTION bool wrapped(uint before, uint units, bool negative) {
    return negative ? before < units : before > ~units;
}

FUNCTION void add_to_top(Tally tally, Index cell, uint units, bool negative) {
    if (abs((int)add_units(tally.words + (cell + 3 * tally.plane), units, negative)) + units >= 1U << 29) {
        atomic_or(&tally.status->nearly_full, 1U);
    }
}

// Not a loop: around a loop of atomics, NVIDIA's compiler lets a warp fall apart.
RARE_FUNCTION void carry_from(GLOBAL uint* words, Index plane, GLOBAL Status* status, Index word, bool negative) {
    const Tally tally = {words, plane, status};
    const uint unit = 1U << 16;
    if (word >= 2 * plane && !wrapped(add_units(words + (word -= plane), unit, negative), unit, negative)) {
        return;
    }
    if (word >= plane && !wrapped(add_units(words + (word -= plane), unit, negative), unit, negative)) {
        return;
    }
    add_to_top(tally, word, 1, negative);
}

FUNCTION void carry(Tally tally, Addition addition, bool negative) {
    if (wrapped(addition.before, addition.units, negative)) {
        carry_from(tally.words, tally.plane, tally.status, addition.word, negative);
    }
}

// For 0 <= size < LARGE_VALUE. The caller must pass the result to `carry`.
FUNCTION Addition begin_addition(Tally tally, Index cell, float size, bool negative, float dither) {
    // Each plane takes 16 exponents.
    const uint level = min((as_uint(LARGE_VALUE) - 1 - as_uint(size)) >> 27, 2U);
    const uint units = (uint)fma(size, as_float(as_uint(0x1p24F) + (level << 27)), dither);
    const Index word = cell + level * tally.plane;
    const Addition addition = {word, add_units(tally.words + word, units, negative), units};
    return addition;
}

// A large value has no bits below a unit of plane 0.
RARE_FUNCTION void add_large(GLOBAL uint* words, Index plane, GLOBAL Status* status, Index cell, float size,
                             bool negative) {
    const Tally tally = {words, plane, status};
    const float top = floor(size * 0x1p-8F);
    const uint units = (uint)(fma(top, -256.0F, size) * 0x1p24F);
    const uint carried = wrapped(add_units(words + cell, units, negative), units, negative) ? 1 : 0;
    add_to_top(tally, cell, (uint)fmin(top, 0x1p29F) + carried, negative);
}

FUNCTION void add_size(Tally tally, Index cell, float size, bool negative, float dither) {
    if (size < LARGE_VALUE) {
        carry(tally, begin_addition(tally, cell, size, negative, dither), negative);
    } else {
        add_large(tally.words, tally.plane, tally.status, cell, size, negative);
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
