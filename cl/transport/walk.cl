// The two steps of the random walk: to the next scattering event, or into the next voxel or zone of one,
// whichever is nearer. A step that meets anything rarer changes the photon's state, and leaves that to a
// service (service.cl).

FUNCTION void scatter(WorkItem* item, Photon* p) {
    excite(item->world, &p->track, p->track.to_scatter);
    reach_scatterer(&p->track);
    const Deflection deflection = deflect(item->world, &p->track);
    on_scatter(item, p, deflection);
}

// Whether the segment suits the series, and its weighted length is under LARGE_VALUE. Here and elsewhere, `&`
// on conditions avoids a branch.
FUNCTION bool is_short(const Track* track) {
    const float most = WEIGHTS_PASS_ONE ? track->weight * track->path : track->path;
    return (int)suits_series(track) & (int)(most < 0.99F * LARGE_VALUE);
}

// Scores the photon's path in its voxel, and takes off the weight that was absorbed on it. A weight
// affects a path only through roulette or emission, so with those every pass treats faint weights alike.
FUNCTION void end_segment(WorkItem* item, Photon* p, bool known_short) {
    const Segment segment =
        segment_of(&p->track, known_short, WEIGHTS_PASS_ONE || scores_faint_weights(item));
    on_segment(item, p, segment, known_short);
    if (MEDIUM_SUMS) {
        const float mua = p->track.time < item->world->scene.window_start ? 0.0F : p->track.optics.mua;
        p->track.absorbed_here = fma(mua, segment.weighted_length, p->track.absorbed_here);
    }
    absorb(&p->track, segment);
}

FUNCTION void leave_medium(const WorkItem* item, Photon* p) {
    if (MEDIUM_SUMS) {
        on_leaving_medium(item, p);
        p->track.absorbed_here = 0.0F;
    }
}

FUNCTION void change_medium(const WorkItem* item, Photon* p, uint label, Optics optics) {
    if (label != p->track.label) {
        leave_medium(item, p);
    }
    enter_medium(&p->track, label, optics);
}

FUNCTION void enter_voxel(const World* world, Photon* p, Crossing crossing) {
    p->track.voxel += p->track.voxel_change;
    measure_voxel(world, &p->track);
    if (CUTS) {
        clear_band(&p->track);
    }
    move_place(&world->scene, p, crossing);
}

FUNCTION bool survives_roulette(WorkItem* item, Photon* p) {
    if (!is_faint(&item->world->scene, &p->track)) {
        return true;
    }
    if (!wins_roulette(&p->track)) {
        return false;
    }
    on_boost(item, p, ROULETTE_ODDS);
    p->track.weight *= ROULETTE_ODDS;
    return true;
}

// Takes on the medium of the voxel or zone entered, unless that is no tissue, may reflect or has surfaces of
// its own: then it gives false. `in_voxel` is that voxel's `optics_in_voxel`.
FUNCTION bool passes_freely(const WorkItem* item, Photon* p, Optics in_voxel) {
    const World* world = item->world;
    const SceneParams* scene = &world->scene;
    const uint code = afresh_uint(p->track.code);
    uint label = code_is_label(scene, code) ? code : p->track.label;
    if (is_cut(scene, label)) {
        const Cut cut = cut_of(world, label);
        const int zone = zone_at(cut, height_ahead(cut, &p->track));
        enter_zone(world, &p->track, label, cut, zone);
        label = label_in(content_of(cut, zone));
        if (label == p->track.label) {
            return true;
        }
    }
    if (!is_tissue(scene, label) || MIXED_LABELS) {
        return false;
    }
    const Optics optics =
        as_walked(scene, &p->track, VOXEL_OPTICS ? in_voxel : medium_optics(world, &p->track, label));
    const bool free = optics.n == p->track.optics.n || !scene->fresnel;
    if (free) {
        change_medium(item, p, label, optics);
    }
    return free;
}

// On entering a voxel: roulette, and then its medium if the code says that it may be another.
FUNCTION void meet_medium(WorkItem* item, Photon* p, Optics in_voxel) {
    const uint code = p->track.code;
    const bool may_differ = VOXEL_OPTICS || MIXED_LABELS ||
                            ((int)code_is_label(&item->world->scene, code) & (int)(code != p->track.label));
    renew_absorption(item->world, &p->track);
    if (!survives_roulette(item, p)) {
        p->track.state = KILLED;
    } else if (may_differ && !passes_freely(item, p, in_voxel)) {
        p->track.state = AT_BOUNDARY;
    }
}

// Whether a track that has reached a face makes a crossing of the common kind.
FUNCTION bool is_plain(const SceneParams* scene, const Track* track) {
    return (int)!is_late(scene, track) & (int)is_short(track);
}

// A GPU gives plain crossings a branch of their own, which spares them the moves that joining the others
// costs. But where every crossing waits for memory, a warp that took both branches would wait twice.
#define PLAIN_APART (LOCKSTEP && !VOXEL_OPTICS && !MIXED_LABELS)

// What `pass_face` needs to know of the step that reached the face.
typedef struct {
    Crossing crossing;
    bool scattered;  // in the voxel behind
    Optics beyond;   // `optics_in_voxel` of the voxel ahead
} Approach;

// For a photon that is on a face, and not late.
FUNCTION void pass_face(WorkItem* item, Photon* p, Approach approach, bool known_plain) {
    p->track.time = time_now(&p->track);
    // Both branches do the same, but the first is compiled without the rare cases.
    if (known_plain || (!PLAIN_APART && is_short(&p->track))) {
        end_segment(item, p, true);
    } else {
        end_segment(item, p, false);
    }
    enter_voxel(item->world, p, approach.crossing);
    look_at_window(item->world, p, approach.scattered);
    meet_medium(item, p, approach.beyond);
}

FUNCTION void cross_face(WorkItem* item, Photon* p) {
    const World* world = item->world;
    const SceneParams* scene = &world->scene;
    Track* track = &p->track;
    Approach approach;
    approach.scattered = track->path > 0.0F;
    if (FLUORESCENT) {
        excite(world, track, crossing_ahead(track).distance);
    }
    approach.crossing = reach_face(scene, track);
    track->path = afresh(track->path);
    // Both are read early and together: the segment's arithmetic covers some of the wait.
    track->code = next_code(world, track->code, track->voxel + track->voxel_change);
    approach.beyond = optics_in_voxel(world, brick_cell_beyond(scene, p, approach.crossing));
    approach.beyond.mua = afresh(approach.beyond.mua);
    if (PLAIN_APART && is_plain(scene, track)) {
        pass_face(item, p, approach, true);
    } else if (is_late(scene, track)) {
        track->state = EXPIRING;
    } else {
        pass_face(item, p, approach, false);
    }
}
