// The first pass, which every photon runs: the volume tally, the energy balance, the rings and the image. Of
// a detected photon it keeps only the number.
//
// The volume tally is a stack of sheets, [quantity][emitter][gate], each with a cell for every voxel and part
// of one, or for every medium of a bin. The first quantity is the weighted length in a cell of tissue, and
// the weight that arrived in a cell outside it. forms/interleaving.cl stores the same cells in another order.

// Adds `value` to the photon's voxel, in the gate in which it leaves. `small` promises a value under
// LARGE_VALUE.
FUNCTION void deposit(WorkItem* item, const Photon* p, uint quantity, float value, bool small) {
    const World* world = item->world;
    const SceneParams* scene = &world->scene;
    const uint in_sheet = VOLUME ? volume_cell(world, p) : 0;
    if (!VOLUME || (BINNED && in_sheet == NO_CELL) || (SHEETS && p->track.time < scene->window_start)) {
        return;
    }
    const uint gate = SHEETS ? bin_of(world, p->track.time, scene->gates_per_time, scene->gates) : 0;
    if (INTERLEAVED) {
        deposit_patterns(
            item, p,
            (Index)p->place.slot_cell + interleaved_cell(scene, &item->launch->volume, gate, in_sheet), value,
            small);
        return;
    }
    for (uint pattern = 0; pattern < patterns_of(world); ++pattern) {
        Index cell = (Index)p->place.slot_cell + in_sheet;
        if (SHEETS) {
            const uint sheet = (quantity * scene->emitters + emitter_of(p, pattern)) * scene->gates + gate -
                               item->launch->volume.first_sheet;
            if (sheet >= item->launch->volume.sheets) {
                continue;  // it is in another section
            }
            cell += (Index)sheet * item->launch->volume.cells_per_sheet;
        }
        if (PATTERN_FACTORS || (COMPLEX_SHEETS && quantity >= QUANTITY_REAL)) {
            add_signed(item->scores.volume, cell, value * pattern_factor(world, p, pattern),
                       dither_of(p->track.random));
        } else if (!small && !(value < LARGE_VALUE)) {
            add(item->scores.volume, cell, value, dither_of(p->track.random));
        } else {
            add_to_volume(item, p, cell, value, small && quantity == QUANTITY_WEIGHTED_LENGTH);
        }
    }
}

FUNCTION void tally_launch(const WorkItem* item, const Photon* p) {
    const World* world = item->world;
    count_weight(item, p, COUNT_ENTERED, p->track.weight);
    if (MEDIUM_SUMS) {
        count(item, p, world->scene.medium_counters, p->track.weight);
    }
    KEEP_ROLLED
    for (uint pattern = 0; (SOURCES_APART || PATTERN_FACTORS) && pattern < patterns_of(world); ++pattern) {
        count(item, p, world->scene.emitter_counters + emitter_of(p, pattern),
              p->track.weight * fabs(pattern_factor(world, p, pattern)));
    }
}

FUNCTION void tally_medium(const WorkItem* item, const Photon* p) {
    const World* world = item->world;
    for (uint pattern = 0; pattern < patterns_of(world); ++pattern) {
        count_signed(item, p,
                     world->scene.medium_counters + emitter_of(p, pattern) * (world->scene.labels - 1) +
                         p->track.label,
                     p->track.absorbed_here * pattern_factor(world, p, pattern));
    }
}

// The host finds the absorbed energy as mua times the weighted length. Where a cell has no one mua it is
// summed here, and with mixed labels also the part that the voxel's second label took.
FUNCTION void tally_segment(WorkItem* item, const Photon* p, Segment segment, bool small) {
    deposit(item, p, QUANTITY_WEIGHTED_LENGTH, segment.weighted_length, small);
    if (LENGTH_SHEETS) {
        deposit(item, p, QUANTITY_PLAIN_LENGTH, segment.plain_length, small);
    }
    if (ABSORBED_SHEETS) {
        const float absorbed = segment.weighted_length * p->track.optics.mua;
        deposit(item, p, QUANTITY_ABSORBED, absorbed, small);
        if (MIXED_LABELS && p->track.label == (item->world->voxel_mix[p->track.voxel] & 0xffff)) {
            deposit(item, p, QUANTITY_ABSORBED_BY_SECOND, absorbed, small);
        }
    }
    if (COMPLEX_SHEETS) {
        const Complex length =
            modulated_length(&p->track, item->world->tables[item->world->scene.frequency_table]);
        deposit(item, p, QUANTITY_REAL, length.real, false);
        deposit(item, p, QUANTITY_REAL + 1, length.imaginary, false);
    }
}

FUNCTION void count_in_ring(const WorkItem* item, const Photon* p, Vector position) {
    const SceneParams* scene = &item->world->scene;
    const int axis = (int)scene->ring_face % 3;
    const Vector radial = with_component(difference(position, scene->ring_centre), axis, 0.0F);
    const float ring = root(inner(radial, radial)) * scene->rings_per_length;
    if (ring < (float)scene->rings && fabs(component(p->track.direction, axis)) >= scene->ring_least_cosine) {
        for (uint pattern = 0; pattern < patterns_of(item->world); ++pattern) {
            count_signed(item, p, scene->ring_counters + emitter_of(p, pattern) * scene->rings + (uint)ring,
                         p->track.weight * pattern_factor(item->world, p, pattern));
        }
    }
}

// A full list ends the kernel's launch early, and has room for every photon that is then alive, so none is
// dropped.
FUNCTION void list_for_detail(WorkItem* item, const Photon* p) {
    const uint row = atomic_inc(&item->status->listed);
    item->scores.numbers[row] = p->ticket.number;
    item->story.row = row;
    if (GUIDED) {
        item->families.lines[row] = item->families.walkers[item->families.walker].line;
    }
    if (row >= item->launch->hit_limit) {
        item->budget = 0;
    }
}

// True if the photon is detected.
FUNCTION bool tally_escape(WorkItem* item, const Photon* p, Exit exit) {
    const World* world = item->world;
    // A cell outside the tissue has no weighted length, so it serves for the weight that escapes into it.
    deposit(item, p, QUANTITY_WEIGHTED_LENGTH, p->track.weight, false);
    if (RINGS && exit.face == world->scene.ring_face && !(p->track.time < world->scene.window_start)) {
        count_in_ring(item, p, position_of(world, &p->track));
    }
    if (CAMERA) {
        count_in_image(item, p);
    }
    const bool detected = find_receiver(world, &p->track, exit) != NO_RECEIVER;
    if (detected) {
        list_for_detail(item, p);
    }
    return detected;
}

FUNCTION void tally_end(const WorkItem* item, const Photon* p, uint fate) {
    count_weight(item, p, fate, p->track.weight);
    count_weight(item, p, COUNT_ABSORBED, p->track.absorbed);
}
