// With INTERLEAVED, a warp pools its deposits in local memory, and then makes them with one work-item for each
// pattern's share of each. One instruction so carries a voxel's neighbouring cells (interleaving.cl).
//
// The pools of a group's warps are one array of rows, and their shares are numbered in one run: share s is of row
// s / patterns. A row holds its places less the number of its first share.

#define POOL_ROWS (WARP * POOLED_STEPS)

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

FUNCTION void open_pool(WorkItem* item) {
    item->staging.next_row = (uint)get_local_id(0) / WARP * POOL_ROWS;
}

FUNCTION void make_pooled_deposits(WorkItem* item) {
    const SceneParams* scene = &item->world->scene;
    const Tally tally = item->scores.volume;
    const uint end = item->staging.next_row * scene->patterns;
    open_pool(item);
    regroup();
    KEEP_ROLLED
    for (uint share = item->staging.next_row * scene->patterns + (uint)get_local_id(0) % WARP; share < end; share += WARP) {
        const SharedDeposit deposit = item->staging.pools[mul_hi(share, scene->per_patterns)];
        const float value = deposit.value * item->world->tables[deposit.factors + share];
        const Addition addition = small_addition(tally, deposit.first + share, fabs(value), deposit.dither);
        if (addition.units != 0) {
            const int units = value < 0.0F ? -(int)addition.units : (int)addition.units;
            add_many_units(tally.words, tally.words_per_plane, tally.status, addition.word, (ulong)(long)units, false);
        }
    }
    regroup();
}

// After a crossing step, for every work-item of the warp, whether it crossed or not.
FUNCTION void pool_deposit(WorkItem* item) {
    SharedDeposit deposit = item->staging.shared;
    item->staging.shared.value = 0.0F;
    const uint depositors = ballot(deposit.value != 0.0F);
    const uint row = item->staging.next_row + popcount(depositors & earlier_in_warp());
    deposit.first -= row * item->world->scene.patterns;
    deposit.factors -= row * item->world->scene.patterns;
    if (deposit.value != 0.0F) {
        item->staging.pools[row] = deposit;
    }
    item->staging.next_row += popcount(depositors);
    if (anyone(item->staging.next_row % POOL_ROWS >= POOL_ROWS - WARP)) {
        make_pooled_deposits(item);
    }
}
