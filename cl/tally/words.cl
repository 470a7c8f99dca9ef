// The words of a tally (fixed_point.cl), in two sizes that give the same sums.
//
// 64-bit words need no answer from memory, which makes them the faster where they fit in the cache.
// 32-bit words are half the size and need no extension. One that wraps carries into the next coarser plane,
// and plane 0 into a fourth plane, whose signed words count units of 2^8.

#if WIDE_INDEX
typedef ulong Index;
#else
typedef uint Index;
#endif

#if LONG_WORDS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
typedef ulong Word;
#define PLANES 3
#else
typedef uint Word;
#define PLANES 4
#endif

// One tally on the device: PLANES planes, one after another.
typedef struct {
    GLOBAL Word* words;
    Index words_per_plane;
    GLOBAL Status* status;
} Tally;

// A value, rounded and ready to be added to one word.
typedef struct {
    Index word;
    Word units;  // under 2^32
} Addition;

#if LONG_WORDS

FUNCTION void add_many_units(GLOBAL Word* words, Index words_per_plane, GLOBAL Status* status, Index word,
                             ulong units, bool negative) {
    atom_add(words + word, negative ? -units : units);
}

FUNCTION void add_units(Tally tally, Addition addition, bool negative) {
    add_many_units(tally.words, tally.words_per_plane, tally.status, addition.word, addition.units, negative);
}

#else

// True if the word wrapped.
FUNCTION bool add_to_word(GLOBAL Word* word, uint units, bool negative) {
    const uint before = atomic_add(word, negative ? -units : units);
    return negative ? before < units : before > ~units;
}

FUNCTION void add_to_top(GLOBAL Word* word, GLOBAL Status* status, uint units, bool negative) {
    if (abs((int)atomic_add(word, negative ? -units : units)) + units >= 1U << 29) {
        atomic_or(&status->nearly_full, 1U);
    }
}

FUNCTION void carry_from(GLOBAL Word* words, Index words_per_plane, GLOBAL Status* status, Index word,
                         bool negative) {
    if (word >= 2 * words_per_plane && !add_to_word(words + (word -= words_per_plane), 1U << 16, negative)) {
        return;
    }
    if (word >= words_per_plane && !add_to_word(words + (word -= words_per_plane), 1U << 16, negative)) {
        return;
    }
    add_to_top(words + (word + 3 * words_per_plane), status, 1, negative);
}

// For a word of plane 0.
FUNCTION void add_many_units(GLOBAL Word* words, Index words_per_plane, GLOBAL Status* status, Index word,
                             ulong units, bool negative) {
    const uint carried = add_to_word(words + word, (uint)units, negative) ? 1 : 0;
    add_to_top(words + (word + 3 * words_per_plane), status, (uint)(units >> 32) + carried, negative);
}

FUNCTION void add_units(Tally tally, Addition addition, bool negative) {
    if (add_to_word(tally.words + addition.word, addition.units, negative)) {
        carry_from(tally.words, tally.words_per_plane, tally.status, addition.word, negative);
    }
}

#endif
