// Hints on what NVIDIA's compiler should keep in registers. They change no value, and elsewhere do nothing.

// That compiler loads a constant or a parameter anew at each use, and the steps of the walk are bound by
// their count of instructions. It keeps a number that takes several instructions to make, as this one does:
// the second index of a work-item is always 0. Later calls with the same value reuse the result of `hold`.
FUNCTION uint held(uint value) {
#if NVIDIA && !INTERLEAVED  // which has no registers to spare
    asm("{ .reg .u32 zero; mov.u32 zero, %%tid.y; brev.b32 %0, %0; xor.b32 %0, %0, zero; brev.b32 %0, %0; }"
        : "+r"(value));
#endif
    return value;
}

FUNCTION float held_float(float value) {
    return as_float(held(as_uint(value)));
}

#if NVIDIA
#define HELD_POINTER(Type, pointer) \
    ((Type*)upsample(held((uint)((ulong)(pointer) >> 32)), held((uint)(ulong)(pointer))))
#else
#define HELD_POINTER(Type, pointer) (pointer)
#endif

FUNCTION void hold(uint value) {
#if NVIDIA
    asm volatile("" : : "r"(held(value)));
#endif
}

// The compiler then has the value worked out by this point, and carries nothing past it that it was made from
// or that was made from it.
FUNCTION float afresh(float value) {
#if NVIDIA
    asm volatile("" : "+f"(value));
#endif
    return value;
}

FUNCTION uint afresh_uint(uint value) {
    return as_uint(afresh(as_float(value)));
}

// From the end of a struct's last member to its own. Left as it was, each byte would take a register until
// the struct is stored again.
#if NVIDIA
#define CLEAR_PADDING(whole, Type, last)   \
    __builtin_memset(&(whole).last + 1, 0, \
                     sizeof(Type) - __builtin_offsetof(Type, last) - sizeof((whole).last))
#else
#define CLEAR_PADDING(whole, Type, last)
#endif
