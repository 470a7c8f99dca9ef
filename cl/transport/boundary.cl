// A photon that has just crossed into another refractive index, label 0, the padding, or a zone of a cut
// voxel that needs a closer look.

// What lies beyond the last crossing.
typedef struct {
    uint label;
    Surface surface;
    Vector push;  // where the surface is oblique: its normal, to the far side, in the voxel's own coordinates
    Vector point;  // and where it was met
} Beyond;

// The point of the surface under the track's probe. If that is out of the voxel, then under the track itself:
// to cut it back to the voxel would take it far off the surface.
FUNCTION Vector point_met(const Track* track, Vector heading, Region region) {
    const Vector under_probe = along(along(track->offset, PROBE, heading), -region.depth, region.normal);
    const float depth = fma(-PROBE, inner(heading, region.normal), region.depth);
    return within_voxel(under_probe) ? under_probe : along(track->offset, -depth, region.normal);
}

// If the track has met a true surface, it is put just beyond that.
FUNCTION void look_into_cut(const World* world, Track* track, Beyond* beyond) {
    const uint code = beyond->label;
    const Cut cut = cut_of(world, code);
    const Vector heading = unit_heading(track);
    const Vector probe = along(track->offset, PROBE, heading);
    const Region region = region_at(world, cut, probe, heading);
    beyond->label = label_in(region.content);
    track->part = part_cell(&world->scene, code, region.content);  // for the light that escapes there
    if (beyond->label == track->label) {
        return;
    }
    if (region.depth < JUST_CROSSED || track->voxel_change == 0) {
        if (region.depth < JUST_CROSSED) {
            beyond->point = point_met(track, heading, region);
            track->offset = into_voxel(along(beyond->point, NUDGE, region.normal));
        }
        beyond->surface = oblique_surface(region.normal, UNEVEN ? track->per_size : vector(1.0F, 1.0F, 1.0F));
        beyond->push = region.normal;
    } else if (slide_over_gap(world, cut, track, beyond->surface.axis)) {
        beyond->label = track->label;
    }
}

// Within a probe's length of where three media meet, the nearest surface may part the other two. A photon
// that was reflected there would be reflected again on its other side, and so on for ever. So it passes.
FUNCTION bool has_own_side(const World* world, const Track* track, const Beyond* beyond) {
    const Cut cut = cut_of(world, label_of(world, track->voxel));
    return label_in(
               region_at(world, cut, along(beyond->point, -NUDGE, beyond->push), beyond->push).content) ==
           track->label;
}

// True if the photon has left the tissue, by `exit`. Otherwise it walks on, reflected or in its new medium.
FUNCTION bool meet_boundary(WorkItem* item, Photon* p, Exit* exit) {
    const World* world = item->world;
    const SceneParams* scene = &world->scene;
    Track* track = &p->track;
    Beyond beyond = {label_of(world, track->voxel), crossed_surface(scene, track), track->direction,
                     track->offset};
    const uint inner_rule = scene->fresnel ? FACE_FRESNEL : FACE_OPEN;
    uint rule = is_padding(scene, beyond.label) ? scene->face_rules >> 2 * (beyond.label - scene->labels) & 3
                                                : inner_rule;
    if (CYCLIC && rule == FACE_CYCLIC) {
        beyond.label = wrap_around(world, track, beyond.surface.axis);
        rule = inner_rule;
    }
    if (CUTS && is_cut(scene, beyond.label)) {
        look_into_cut(world, track, &beyond);
    }
    const bool tissue = is_tissue(scene, beyond.label);
    Optics ahead = {0.0F, 0.0F, 0.0F, outside_index(world, track)};
    if (tissue) {
        if (VOXEL_OPTICS) {
            find_place(item, p);
        }
        beyond.label = drawn_label(world, track, beyond.label);
        ahead = optics_of(world, p, beyond.label);
    }
    const bool oblique = CUTS && beyond.surface.axis == OBLIQUE;
    if (rule == FACE_MIRROR || (rule == FACE_FRESNEL && !is_transmitted(track, beyond.surface, ahead.n) &&
                                (!CUT_TREES || !oblique || has_own_side(world, track, &beyond)))) {
        reflect_polarisation(track, beyond.surface, ahead.n, rule == FACE_MIRROR);
        if (oblique) {
            reflect_within(track, beyond.surface, scaled(beyond.push, -2.0F * NUDGE));
        } else {
            reflect(world, track, beyond.surface);
        }
    } else if (tissue) {
        change_medium(item, p, beyond.label, ahead);
    } else {
        exit->face = oblique ? face_towards(beyond.surface.normal) : crossed_face(scene, track);
        exit->from_box = is_padding(scene, label_of(world, track->voxel));
        return true;
    }
    track->code = 0;
    renew_absorption(world, track);
    find_place(item, p);
    resume_walking(world, track);
    return false;
}

#define SCATTERINGS_NEAR_SURFACE 8  // in one service

// In a zone with a tree of surfaces. The photon scatters here until its next step is a crossing: of a face,
// of its band, or of a surface, for which the band is then made to stand.
FUNCTION void look_ahead(WorkItem* item, Photon* p) {
    const World* world = item->world;
    Track* track = &p->track;
    const uint code = label_of(world, track->voxel);
    KEEP_ROLLED
    for (uint events = 0; events < SCATTERINGS_NEAR_SURFACE; ++events) {
        const Vector heading = heading_of(track);
        const Vector unit = unit_heading(track);
        const bool scatters = will_scatter(track);
        const float step = scatters ? track->to_scatter : crossing_ahead(track).distance;
        const float limit = UNEVEN ? step * inner(heading, unit) : step;
        const Change change =
            first_change(world, cut_of(world, code), track->offset, unit, track->label, limit);
        track->part =
            change.behind < CONTENT_NODE ? part_cell(&world->scene, code, change.behind) : track->part;
        if (change.distance <= limit) {
            end_band_at(track, unit, change.distance);
        }
        if (change.distance <= limit || !scatters) {
            track->state = WALKING;
            return;
        }
        scatter(item, p);
    }
}
