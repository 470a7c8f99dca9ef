// What the physics needs from OpenCL C. The host has its own versions, in src/kernel/host_physics.hpp.
// The compiler may not fuse or reorder arithmetic: a photon must take the same path in every kernel.

#pragma OPENCL FP_CONTRACT OFF

// x86's usual calling convention packs small structs into vectors, and a loop that holds vectors is not
// vectorised.
#if LANES > 1 && defined(__x86_64__)
#define FUNCTION static inline __attribute__((always_inline, regcall))
#else
#define FUNCTION static inline __attribute__((always_inline))
#endif
#define GLOBAL __global
#define MAYBE_UNUSED

// `#if` takes a missing macro as 0, but this does not compile unless the host has defined every feature.
#define PLUS_FEATURE(macro, field) +(macro)
enum { SUM_OF_FEATURES = 0 SCENE_FEATURES(PLUS_FEATURE) DEVICE_FEATURES(PLUS_FEATURE) };

#define GATHERS (GATHERED > 0)

// A CPU runs one work-item a group.
#if LOCKSTEP
#define KERNEL_GROUP
#else
#define KERNEL_GROUP __attribute__((reqd_work_group_size(1, 1, 1)))
#endif

// PoCL compiles three copies of a function that asks for its work-item's id. So on a CPU a transport kernel
// only passes that on to a body of its own, which about halves the time to build it.
#if LOCKSTEP
#define KERNEL_BODY FUNCTION
#else
#define KERNEL_BODY static __attribute__((noinline))
#endif

// NVIDIA's compiler would unroll the steps' loops. Others need no hint, and some turn it into invalid SPIR-V.
#if NVIDIA
#define KEEP_ROLLED _Pragma("nounroll")
#else
#define KEEP_ROLLED
#endif

// The hardware's approximations. NVIDIA's are asked for by name, since its compiler otherwise wraps each in
// code for subnormal numbers.
#if NVIDIA
#define APPROXIMATION(name, instruction, standard)           \
    FUNCTION float name(float x) {                           \
        float result;                                        \
        asm(instruction " %0, %1;" : "=f"(result) : "f"(x)); \
        return result;                                       \
    }
#else
#define APPROXIMATION(name, instruction, standard) \
    FUNCTION float name(float x) {                 \
        return standard(x);                        \
    }
#endif
APPROXIMATION(hardware_reciprocal, "rcp.approx.ftz.f32", native_recip)
APPROXIMATION(hardware_root, "sqrt.approx.ftz.f32", native_sqrt)
APPROXIMATION(hardware_logarithm2, "lg2.approx.ftz.f32", native_log2)

// 1 if the sum wraps, or else 0.
FUNCTION uint carry_of(uint a, uint b) {
#if NVIDIA
    uint carry;
    asm("{ .reg .u32 sum; add.cc.u32 sum, %1, %2; addc.u32 %0, 0, 0; }" : "=r"(carry) : "r"(a), "r"(b));
    return carry;
#else
    return a > ~b;
#endif
}

// NVIDIA's warps fall apart around atomics, and stay apart unless they are told to regroup.
FUNCTION void regroup(void) {
#if NVIDIA
    asm volatile("bar.warp.sync -1;" ::: "memory");
#endif
}

// The work-items that decide together. Elsewhere than on NVIDIA, each does alone.
#define WARP (NVIDIA ? 32 : 1)

// A bit for each work-item of the warp for which it holds.
FUNCTION uint ballot(bool holds) {
#if NVIDIA
    uint votes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                 : "=r"(votes)
                 : "r"((uint)holds));
    return votes;
#else
    return holds;
#endif
}

// The same bits, of those before this one.
FUNCTION uint earlier_in_warp(void) {
    uint bits = 0;
#if NVIDIA
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(bits));
#endif
    return bits;
}

FUNCTION bool anyone(bool holds) {
    return ballot(holds) != 0;
}
