// Keeps a photon's TallyPlace in step with its track, and adds to the cell that it names.
//
// The volume tally has several copies, its slots. They give the error batches, and keep work-items from
// adding to the same word at once. A photon may add to any slot of its batch, since the host sums those; at
// first photon i uses slot i mod slots. A bank is the set of slots that are in use at one time: as many as
// the cache can hold. Bank b has the slots b, b + banks, b + 2 banks and so on.

FUNCTION uint slot_banks(const LaunchParams* launch) {
    return launch->volume.slots >> launch->bank_shift;
}

FUNCTION Index first_cell_of(const TallySection* section, uint slot) {
    return (Index)slot * section->sheets * section->cells_per_sheet;
}

// The voxels at the source are the busiest. So a `fresh` photon, one that has had no service yet, may use
// more slots than the cache could hold whole.
FUNCTION void choose_slot(const WorkItem* item, Photon* p, bool fresh) {
    const uint slots = fresh ? item->launch->volume.slots : item->launch->cached_slots;
    p->place.slot_cell = first_cell_of(&item->launch->volume, (uint)p->ticket.number & (slots - 1));
}

// After the track has moved to any voxel.
FUNCTION void find_place(const WorkItem* item, Photon* p) {
    p->place.brick_cell = BRICKS ? stored_cell(&item->world->scene, p->track.voxel) : 0;
}

// Before each stretch of walking, once for whatever the service has done. Until then the photon's deposits
// bypass the hotspot.
FUNCTION void find_hotspot_place(const WorkItem* item, Photon* p) {
    const uint bank = (uint)p->ticket.number & (slot_banks(item->launch) - 1);
    p->place.hotspot_place =
        HOTSPOT ? hotspot_place_of(&item->world->scene, p->track.voxel, bank == item->staging.hotspot_bank)
                : 0;
}

// For a photon that has just been launched.
FUNCTION void start_place(const WorkItem* item, Photon* p, const Ray* ray) {
    p->place.source = ray->source;
    p->place.pixel = ray->pixel;
    choose_slot(item, p, true);
    find_place(item, p);
}

// At each of its services, by when it has left the source.
FUNCTION void settle_place(const WorkItem* item, Photon* p) {
    if (LONG_WORDS && !HOTSPOT && p->track.state != IDLE) {
        choose_slot(item, p, false);
    }
}

FUNCTION uint brick_cell_beyond(const SceneParams* scene, const Photon* p, Crossing crossing) {
    return next_brick_cell(scene, p->place.brick_cell, crossing, crossing_sign(p->track.direction, crossing));
}

// After a crossing into the next voxel; this is faster than `find_place`.
FUNCTION void move_place(const SceneParams* scene, Photon* p, Crossing crossing) {
    if (BRICKS) {
        p->place.brick_cell = brick_cell_beyond(scene, p, crossing);
    }
    if (HOTSPOT) {
        p->place.hotspot_place += signed_step(p->track.direction, crossing, scene->hotspot_steps[0],
                                              scene->hotspot_steps[1], scene->hotspot_steps[2]);
    }
}

// The track's cell within a sheet, as the host numbers them.
FUNCTION uint sheet_cell(const World* world, const Track* track) {
    const uint cell = CUTS && track->part != 0 ? track->part : (uint)track->voxel;
    return BINNED ? world->bin_cells[cell] : cell;
}

// The same as the volume tally stores it.
FUNCTION uint volume_cell(const World* world, const Photon* p) {
    if (!BRICKS || BINNED) {
        return sheet_cell(world, &p->track);
    }
    return CUTS && p->track.part != 0 ? p->track.part + (world->scene.brick_cells - world->scene.grid_cells)
                                      : p->place.brick_cell;
}

// Adds a value under LARGE_VALUE to a cell of the photon's voxel, by the form's fastest way. One deposit of
// each step `may_wait`.
FUNCTION void add_to_volume(WorkItem* item, const Photon* p, Index cell, float value, bool may_wait) {
    const Addition addition = small_addition(item->scores.volume, cell, value, dither_of(p->track.random));
#if HOTSPOT
    const uint place = CUTS && p->track.part != 0 ? FAR_FROM_HOTSPOT : p->place.hotspot_place;
    const Index in_first_sheet = SHEETS ? (Index)p->place.slot_cell + volume_cell(item->world, p) : cell;
    if (is_for_hotspot(place, in_first_sheet, addition)) {
        add_to_hotspot(item->scores.volume, item->staging.hotspot, place, addition);
        return;
    }
#endif
    if (item->staging.defers && may_wait) {
        item->staging.deferred = addition;
    } else {
        add_units(item->scores.volume, addition, false);
    }
}

// The photon's cell of one counter. The counters have slots of their own.
FUNCTION Index counter_cell(const WorkItem* item, const Photon* p, uint counter) {
    const uint slot = (uint)p->ticket.number & (item->launch->counters.slots - 1);
    return (Index)slot * item->world->scene.counters + counter;
}

FUNCTION void count(const WorkItem* item, const Photon* p, uint counter, float value) {
    add(item->scores.counters, counter_cell(item, p, counter), value, dither_of(p->track.random));
}

// The same for a part of the photon's weight, which in most scenes is known to be under LARGE_VALUE.
FUNCTION void count_weight(const WorkItem* item, const Photon* p, uint counter, float weight) {
    const Tally counters = item->scores.counters;
    if (WEIGHTS_PASS_ONE) {
        count(item, p, counter, weight);
    } else {
        add_units(counters,
                  small_addition(counters, counter_cell(item, p, counter), fabs(weight),
                                 dither_of(p->track.random)),
                  false);
    }
}

FUNCTION void count_signed(const WorkItem* item, const Photon* p, uint counter, float value) {
    add_signed(item->scores.counters, counter_cell(item, p, counter), value, dither_of(p->track.random));
}

// Adds to three counters that are `stride` apart.
FUNCTION void count_stokes(const WorkItem* item, const Photon* p, uint counter, uint stride, float weight,
                           Stokes stokes) {
    count_signed(item, p, counter, weight * stokes.q);
    count_signed(item, p, counter + stride, weight * stokes.u);
    count_signed(item, p, counter + 2 * stride, weight * stokes.v);
}
