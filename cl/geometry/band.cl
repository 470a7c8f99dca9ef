// How a track moves through a cut voxel (cut.h). The walk knows only its band, the zone that it is in, and
// crosses the band's planes as it crosses faces. In a zone with a tree of surfaces, a service looks ahead
// before each step (transport/boundary.cl).

FUNCTION Vector heading_of(const Track* track) {
    return UNEVEN ? product(track->direction, track->per_size) : track->direction;
}

// A band that holds the whole voxel.
FUNCTION void clear_band(Track* track) {
    track->band_slope = vector(0.0F, 0.0F, 0.0F);
    track->band_level = 0.0F;
    track->part = 0;
}

FUNCTION float place_in_band(const Track* track, Vector offset) {
    return fma(track->band_slope.x, offset.x,
               fma(track->band_slope.y, offset.y, fma(track->band_slope.z, offset.z, track->band_level)));
}

// It is never 0, so a photon that runs along a plane gets on whichever way the rounding falls.
FUNCTION float distance_to_band(const Track* track, Vector heading) {
    const float rate = inner(track->band_slope, heading);
    const float gap = 1.0F - signed_as(place_in_band(track, track->offset), rate);
    return fmax(gap, 1e-6F) * reciprocal(fabs(rate) + 1e-30F);
}

// The cell of a leaf's part, among those that follow the padded grid. The voxel's own cell takes part 0.
FUNCTION uint part_cell(const SceneParams* scene, uint code, uint content) {
    const uint part = is_node(content) ? 0 : content >> CONTENT_PART_SHIFT;
    return part == 0 ? 0 : scene->grid_cells + (code - first_cut(scene)) + part - 1;
}

// No corner of a voxel is 1 from its centre, so that is where the outer zones end.
FUNCTION void enter_zone(const World* world, Track* track, uint code, Cut cut, int zone) {
    const float from = zone == ZONE_BELOW ? -1.0F : zone == ZONE_ABOVE ? cut.high : cut.low;
    const float to = zone == ZONE_BELOW ? cut.low : zone == ZONE_ABOVE ? 1.0F : cut.high;
    const float per_width = reciprocal(to - from);
    track->band_slope = scaled(VECTOR_OF(cut.normal), 2.0F * per_width);
    track->band_level = -(from + to) * per_width;
    track->part = part_cell(&world->scene, code, content_of(cut, zone));
}

FUNCTION Vector unit_heading(const Track* track) {
    return UNEVEN ? normalised(heading_of(track)) : track->direction;
}

// Along the cut's normal, of the track's probe.
FUNCTION float height_ahead(Cut cut, const Track* track) {
    return inner(VECTOR_OF(cut.normal), along(track->offset, PROBE, unit_heading(track)));
}

// Lets a track that has its place and its label walk on. One that is on a plane takes its own label's side.
FUNCTION void resume_walking(const World* world, Track* track) {
    track->state = WALKING;
    if (!CUTS) {
        return;
    }
    clear_band(track);
    const uint code = label_of(world, track->voxel);
    if (is_cut(&world->scene, code)) {
        const Cut cut = cut_of(world, code);
        const float height = height_ahead(cut, track);
        int zone = zone_at(cut, height);
        if (!is_node(content_of(cut, zone)) && label_in(content_of(cut, zone)) != track->label) {
            zone = zone_beside(cut, zone, height);
        }
        enter_zone(world, track, code, cut, zone);
        track->state = is_node(content_of(cut, zone)) ? NEAR_SURFACE : WALKING;
    }
}

// Makes the band end at this distance along the unit heading.
FUNCTION void end_band_at(Track* track, Vector heading, float distance) {
    track->band_slope = heading;
    track->band_level = 1.0F - distance - inner(heading, track->offset);
}

// Planes that were rebuilt from labels do not quite meet, so a track may come through a face on the wrong
// side of one. The face's normal is not the surface's, so the track is moved along the face to its own side,
// if that is near. True if it was.
FUNCTION bool slide_over_gap(const World* world, Cut cut, Track* track, int axis) {
    const Vector normal = VECTOR_OF(cut.normal);
    const float height = inner(normal, track->offset);
    const int zone = zone_at(cut, height);
    const int beside = zone_beside(cut, zone, height);
    const float plane = min(zone, beside) == ZONE_BELOW ? cut.low : cut.high;
    const float rise = plane + (beside > zone ? NUDGE : -NUDGE) - height;
    const Vector tangent = with_component(normal, axis, 0.0F);
    const float steepness = fmax(inner(tangent, tangent), 1e-12F);
    const Vector moved = into_voxel(along(track->offset, rise * reciprocal(steepness), tangent));
    const bool slides = label_in(content_of(cut, beside)) == track->label &&
                        rise * rise < steepness * world->scene.widest_gap * world->scene.widest_gap &&
                        zone_at(cut, inner(normal, moved)) == beside;
    track->offset = slides ? moved : track->offset;
    return slides;
}
