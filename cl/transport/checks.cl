// With CHECKS, as in a debug build, the conditions that the kernel counts on are verified at every service.
// The host ends the run if one fails.

FUNCTION void verify(const WorkItem* item, uint check, bool holds) {
    if (!holds) {
        atomic_or(&item->status->failed_checks, 1U << check);
    }
}

FUNCTION void check_track(const WorkItem* item, const Track* track) {
    if (!CHECKS || track->state == IDLE) {
        return;
    }
    // Without roulette, `is_short` bounds a deposit by this.
    verify(item, CHECK_WEIGHT,
           track->weight >= 0.0F && (FLUORESCENT || track->weight <= (PLAYS_ROULETTE ? ROULETTE_ODDS : 1)));
    // Nothing normalises a direction after its launch.
    verify(item, CHECK_DIRECTION, fabs(inner(track->direction, track->direction) - 1.0F) < 0.01F);
    // No read of the grid and no deposit tests its bounds. Rounding may leave a photon a hair beyond a face.
    verify(item, CHECK_POSITION,
           (uint)track->voxel < item->world->scene.grid_cells && within_voxel(scaled(track->offset, 0.999F)));
    verify(item, CHECK_DISTANCES, track->to_scatter >= 0.0F && track->path >= 0.0F && track->time >= 0.0F);
}
