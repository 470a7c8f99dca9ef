// What the detail and sensitivity passes share: both run detected photons again, and count what they do in
// each voxel.

FUNCTION Visit no_visit(void) {
    const Visit none = {0.0F, 0, 0.0F};
    return none;
}

FUNCTION void start_voxel(Story* story) {
    story->diary.in_voxel = no_visit();
    story->diary.momentum_rest = 0.0F;
    story->path_before_isotropy = 0.0F;
}

FUNCTION void count_scattering(Story* story, const Track* track, Deflection deflection) {
    story->diary.in_voxel.scatterings += 1;
    story->diary.in_voxel.momentum =
        grown(story->diary.in_voxel.momentum, 1.0F - deflection.cosine, &story->diary.momentum_rest);
    if (deflection.turned_isotropic) {
        story->path_before_isotropy = track->path;
    }
}

// A photon that does not arrive again shows that the device's arithmetic is not repeatable. The host then
// stops.
FUNCTION void require_detected(const WorkItem* item) {
    if (!item->story.detected) {
        atomic_inc(&item->status->strays);
    }
}
