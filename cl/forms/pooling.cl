// With INTERLEAVED, a warp pools its deposits in local memory, and then makes them with one work-item for
// each pattern's share of each. One instruction so carries a voxel's neighbouring cells (interleaving.cl).
//
// The pools of a group's warps are one array, and its shares are numbered in one run: share s is of deposit
// s / patterns. There a deposit's `first` and `factors` are stored less the number of its first share.

#define POOL_SIZE (WARP * POOLED_STEPS)

// Adds each pattern's share of a value to the cells from `first`. One deposit of each step `may_wait`.
FUNCTION void deposit_patterns(WorkItem* item, const Photon* p, Index first, float value, bool may_wait) {
    const SharedDeposit deposit = {first, value, dither_of(p->track.random), first_factor(item->world, p)};
    if (may_wait) {
        item->staging.shared = deposit;
        return;
    }
    KEEP_ROLLED
    for (uint pattern = 0; pattern < item->world->scene.patterns; ++pattern) {
        add_signed(item->scores.volume, first + pattern, value * pattern_factor(item->world, p, pattern),
                   deposit.dither);
    }
}

FUNCTION void open_pool(WorkItem* item) {
    item->staging.pool_end = (uint)get_local_id(0) / WARP * POOL_SIZE;
}

FUNCTION SharedDeposit share_of(const WorkItem* item, uint share) {
    SharedDeposit deposit = item->staging.pools[mul_hi(share, item->world->scene.per_patterns)];
    deposit.first += share;
    deposit.value *= item->world->tables[deposit.factors + share];
    return deposit;
}

// As `add_signed`, for long words.
FUNCTION void add_share(Tally tally, SharedDeposit share, bool exists) {
    if ((int)exists & (int)(share.value != 0.0F)) {
        const uint plane = plane_for(fabs(share.value));
        const long units = (long)fma(share.value, scale_of(plane), signed_as(share.dither, share.value));
        add_many_units(tally.words, tally.words_per_plane, tally.status,
                       share.first + plane * tally.words_per_plane, (ulong)units, false);
    }
}

FUNCTION void make_pooled_deposits(WorkItem* item) {
    const uint patterns = item->world->scene.patterns;
    const uint end = item->staging.pool_end * patterns;
    open_pool(item);
    regroup();
    // Two at a time, so that both wait for their factors together.
    KEEP_ROLLED
    for (uint share = item->staging.pool_end * patterns + (uint)get_local_id(0) % WARP; share < end;
         share += 2 * WARP) {
        const SharedDeposit one = share_of(item, share);
        const SharedDeposit other = share_of(item, min(share + WARP, end - 1));
        add_share(item->scores.volume, one, true);
        add_share(item->scores.volume, other, share + WARP < end);
    }
    regroup();
}

// After a crossing step, for every work-item of the warp, whether it crossed or not.
FUNCTION void pool_deposit(WorkItem* item) {
    SharedDeposit deposit = item->staging.shared;
    item->staging.shared.value = 0.0F;
    const uint depositors = ballot(deposit.value != 0.0F);
    const uint index = item->staging.pool_end + popcount(depositors & earlier_in_warp());
    deposit.first -= index * item->world->scene.patterns;
    deposit.factors -= index * item->world->scene.patterns;
    if (deposit.value != 0.0F) {
        item->staging.pools[index] = deposit;
    }
    item->staging.pool_end += popcount(depositors);
    if (anyone(item->staging.pool_end % POOL_SIZE >= POOL_SIZE - WARP)) {
        make_pooled_deposits(item);
    }
}
