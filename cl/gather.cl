// A GPU's cache serves one request for each brick (bricks.cl) that an atomic instruction touches, and those
// requests bound the speed. With GATHERS, a warp notes its deposits in local memory and makes them every
// fourth crossing step, arranged so that one instruction carries each photon's four, which share bricks.

#define GATHERED 4
#define GATHER_ROW (GATHERED + 1)  // odd, so that rows fall in different banks

#if GATHERS

FUNCTION void make_gathered_deposits(Run* run) {
    const uint item = get_local_id(0);
    const uint lane = item % 32;
    const __local Addition* first =
        run->notes + (item - lane + lane / GATHERED) * GATHER_ROW + lane % GATHERED;
    Addition additions[GATHERED];
    uint before[GATHERED];
    bool any_wrapped = false;
#pragma unroll
    for (uint i = 0; i < GATHERED; ++i) {
        additions[i] = first[i * (32 / GATHERED) * GATHER_ROW];
        before[i] = add_unless_zero(run->volume.words + additions[i].word, additions[i].units);
    }
#pragma unroll
    for (uint i = 0; i < GATHERED; ++i) {
        any_wrapped |= before[i] > ~additions[i].units;
    }
    if (any_wrapped) {
#pragma unroll
        for (uint i = 0; i < GATHERED; ++i) {
            if (before[i] > ~additions[i].units) {
                carry_from(run->volume.words, run->volume.plane, run->status, additions[i].word, false);
            }
        }
    }
    regroup();
}

#endif

// Ends a crossing step, for every work-item of the warp, whether it crossed or not.
FUNCTION void gather(Run* run) {
#if GATHERS
    if (run->pass == PASS_TALLY) {
        run->notes[get_local_id(0) * GATHER_ROW + run->noted] = run->note;
        run->note.units = 0;
        run->noted = (run->noted + 1) % GATHERED;
    }
#endif
    regroup();
#if GATHERS
    if (run->pass == PASS_TALLY && run->noted == 0) {
        make_gathered_deposits(run);
    }
#endif
}
