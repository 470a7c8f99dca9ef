// With INTERLEAVED, a warp pools its deposits in local memory, and then makes them with one work-item for each
// pattern of each. One instruction so carries a voxel's neighbouring cells (interleaving.cl).

// Adds each pattern's share of a value to the cells from `first`. One deposit of each step `may_wait`.
FUNCTION void deposit_patterns(WorkItem* item, const Photon* p, Index first, float value, bool may_wait) {
    const SharedDeposit deposit = {first, value, dither_of(p->track.random), first_factor(item->world, p)};
    if (may_wait) {
        item->staging.shared = deposit;
        return;
    }
    KEEP_ROLLED
    for (uint pattern = 0; pattern < item->world->scene.patterns; ++pattern) {
        add_signed(item->scores.volume, first + pattern, value * pattern_factor(item->world, p, pattern), deposit.dither);
    }
}

FUNCTION __local SharedDeposit* pool_of(const WorkItem* item) {
    return item->staging.pools + (uint)get_local_id(0) / WARP * (WARP * POOLED_STEPS);
}

FUNCTION void make_pooled_deposits(WorkItem* item) {
    const SceneParams* scene = &item->world->scene;
    const __local SharedDeposit* pool = pool_of(item);
    regroup();
    KEEP_ROLLED
    for (uint share = (uint)get_local_id(0) % WARP; share < item->staging.pooled * scene->patterns; share += WARP) {
        const SharedDeposit deposit = pool[mul_hi(share, scene->per_patterns)];
        const float value = deposit.value * item->world->tables[deposit.factors + share];
        const Addition addition = small_addition(item->scores.volume, deposit.first + share, fabs(value), deposit.dither);
        if (addition.units != 0) {
            const int units = value < 0.0F ? -(int)addition.units : (int)addition.units;
            add_many_units(item->scores.volume.words, 0, 0, addition.word, (ulong)(long)units, false);
        }
    }
    item->staging.pooled = 0;
    regroup();
}

// After a crossing step, for every work-item of the warp, whether it crossed or not.
FUNCTION void pool_deposit(WorkItem* item) {
    const bool has_one = item->staging.shared.value != 0.0F;
    const uint depositors = ballot(has_one);
    if (has_one) {
        const uint row = item->staging.pooled + popcount(depositors & ((1U << get_local_id(0) % WARP) - 1));
        // The shares of the whole pool are numbered in one run.
        SharedDeposit deposit = item->staging.shared;
        deposit.first -= row * item->world->scene.patterns;
        deposit.factors -= row * item->world->scene.patterns;
        pool_of(item)[row] = deposit;
    }
    item->staging.shared.value = 0.0F;
    item->staging.pooled += popcount(depositors);
    if (item->staging.pooled > WARP * (POOLED_STEPS - 1)) {
        make_pooled_deposits(item);
    }
}
