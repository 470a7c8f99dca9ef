// A photon's random stream: its number and the seed, mixed by SplitMix64 (Steele, Lea and Flood), start the
// multiply-with-carry generator MWC64X (Thomas), whose period is about 2^63.

FUNCTION ulong mix_bits(ulong bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9UL;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebUL;
    return bits ^ (bits >> 31);
}

// `mixed_seed` is mix_bits of the user's seed, so that neighbouring seeds share no photon.
FUNCTION Random random_stream(ulong mixed_seed, ulong number) {
    const ulong bits = mix_bits(mixed_seed + number * 0x9e3779b97f4a7c15UL);
    // A carry from 1 to 2^31 avoids the generator's two fixed points.
    const Random random = {(uint)bits, (uint)(bits >> 33) + 1};
    return random;
}

// Another stream, which follows from a stream's state and a number, and leaves that stream as it is.
FUNCTION Random branched_stream(Random parent, uint branch) {
    return random_stream((ulong)parent.carry << 32 | parent.value, branch);
}

FUNCTION uint random_bits(Random* random) {
    const uint bits = random->value ^ random->carry;
#if NVIDIA
    // The same step with fewer moves. The 64-bit addend is a pair of registers, and `bits` fills its upper
    // half for nothing, where a zero would take an instruction.
    asm("{ .reg .u32 low; mad.lo.cc.u32 low, %0, 4294883355, %1; madc.hi.u32 %1, %0, 4294883355, %2; mov.u32 "
        "%0, low; }"
        : "+r"(random->value), "+r"(random->carry)
        : "r"(bits));
    random->carry -= bits;
#else
    const ulong next = (ulong)random->value * 4294883355U + random->carry;
    random->value = (uint)next;
    random->carry = (uint)(next >> 32);
#endif
    return bits;
}

// Rounding 32 bits to a float may give 2^32, so the scale is one step short of 2^-32.
FUNCTION float fraction_of_bits(uint bits) {
    return (float)bits * 0x1.fffffep-33F;
}

// In [0, 1).
FUNCTION float uniform(Random* random) {
    return fraction_of_bits(random_bits(random));
}

// In (-1, 1).
FUNCTION float signed_fraction_of_bits(uint bits) {
    return (float)(int)bits * 0x1.fffffep-32F;
}

FUNCTION float uniform_signed(Random* random) {
    return signed_fraction_of_bits(random_bits(random));
}

// Two draws give three numbers: a float uses the top 24 bits of each, and this the low 8 of both.
FUNCTION uint spare_bits(uint first, uint second) {
    return (first << 24) + (second << 16);
}

FUNCTION uint uniform_below(Random* random, uint count) {
    return (uint)(((ulong)random_bits(random) * count) >> 32);
}

// -log2 of a uniform number: exponential with mean 1 / ln 2, up to 33.
FUNCTION float exponential2(uint bits) {
    return fabs(quick_logarithm2(fma((float)bits, held_float(0x1p-32F), 0x1p-33F)));
}

// sqrt(-2 ln u): the radius of a pair of standard normal numbers.
FUNCTION float normal_radius(Random* random) {
    return root(exponential2(random_bits(random)) * (2 * LN2));
}

// A draw from evenly spaced nodes of an inverse distribution function, linear between them.
FUNCTION float interpolated(uint bits, const GLOBAL float* nodes, uint count) {
    const ulong place = (ulong)bits * (count - 1);
    const uint node = (uint)(place >> 32);
    const float next = nodes[count > 1 ? node + 1 : node];
    return fma(fraction_of_bits((uint)place), next - nodes[node], nodes[node]);
}

// Inverts a distribution: the last place from `first` to `last` whose bound is at most `draw`. The bounds are
// the shares of all places before each, in parts of WHOLE_SHARE, and stored as their bits.
FUNCTION uint place_among(const GLOBAL float* bounds, uint first, uint last, uint draw) {
    while (first < last) {
        const uint middle = first + (last - first + 1) / 2;
        const bool reached = as_uint(bounds[middle]) <= draw;
        first = reached ? middle : first;
        last = reached ? last : middle - 1;
    }
    return first;
}
