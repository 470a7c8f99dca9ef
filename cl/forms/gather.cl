// A GPU's cache serves one request for each brick (bricks.cl) that an atomic instruction touches, and those
// requests bound the speed. So a warp keeps its deposits in local memory and makes them after every GATHERED
// crossing steps, arranged so that one instruction carries all of a photon's, which share bricks.

#define GATHERING_ITEMS (HOTSPOT ? HOTSPOT_GROUP(true) : GATHER_GROUP)
#define GATHER_ROW (GATHERED + 1)  // odd, so that rows fall in different banks of local memory

// The finer planes are asked to leave the cache first: they are thinly spread, and would push out plane 0.
FUNCTION ulong cache_policy(Tally tally) {
    ulong policy = 0;
#if CACHE_HINTS
    const uint plane_bytes = tally.words_per_plane * sizeof(Word);
    asm volatile("createpolicy.range.global.L2::evict_last.L2::evict_first.b64 %0, [%1], %2, %3;"
                 : "=l"(policy)
                 : "l"(tally.words), "r"(plane_bytes), "r"(3 * plane_bytes));
#endif
    return policy;
}

#if GATHERS
// Gives what the word held.
FUNCTION uint send(GLOBAL Word* word, uint units, ulong policy) {
#if CACHE_HINTS
    uint before;
    asm volatile("atom.global.add.L2::cache_hint.u32 %0, [%1], %2, %3;"
                 : "=r"(before)
                 : "l"(word), "r"(units), "l"(policy));
    return before;
#else
    return atomic_add(word, units);
#endif
}

FUNCTION void make_gathered_deposits(WorkItem* item) {
    const uint id = get_local_id(0);
    const uint in_warp = id % WARP;
    const __local Addition* first =
        item->staging.gathered + (id - in_warp + in_warp / GATHERED) * GATHER_ROW + in_warp % GATHERED;
    const uint spacing = WARP / GATHERED * GATHER_ROW;
    // All are sent before any answer is looked at.
    uint before[GATHERED];
#pragma unroll
    for (uint i = 0; i < GATHERED; ++i) {
        const Addition addition = first[i * spacing];
        before[i] = addition.units != 0 ? send(item->scores.volume.words + addition.word, addition.units,
                                               item->staging.cache_policy)
                                        : 0;
    }
    regroup();
    uint wrapped = 0;  // each addition's carry is shifted in from below
#pragma unroll
    for (uint i = 0; i < GATHERED; ++i) {
        asm("{ .reg .u32 sum; add.cc.u32 sum, %1, %2; addc.u32 %0, %0, %0; }"
            : "+r"(wrapped)
            : "r"(before[i]), "r"(first[i * spacing].units));
    }
    while (wrapped != 0) {
        const uint bit = 31 - clz(wrapped);
        carry_from(item->scores.volume.words, item->scores.volume.words_per_plane, item->status,
                   first[(GATHERED - 1 - bit) * spacing].word, false);
        wrapped ^= 1U << bit;
    }
    regroup();
}
#endif

// After a crossing step, for every work-item of the warp, whether it crossed or not.
FUNCTION void gather_deposit(WorkItem* item) {
#if GATHERS
    if (is_first_pass(item)) {
        item->staging.gathered[get_local_id(0) * GATHER_ROW + item->staging.gathered_count] =
            item->staging.deferred;
        item->staging.deferred.units = 0;
        item->staging.gathered_count = (item->staging.gathered_count + 1) % GATHERED;
    }
#endif
    regroup();
#if GATHERS
    if (is_first_pass(item) && item->staging.gathered_count == 0) {
        make_gathered_deposits(item);
    }
#endif
}
