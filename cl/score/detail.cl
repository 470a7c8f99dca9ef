// The second pass, for detected photons alone: it adds each to its receiver's sums, and writes its record
// if that is wanted. With ONE_PASS the first pass does this too (forms/one_pass.cl).

FUNCTION GLOBAL Visit* visits_in_row(const WorkItem* item, uint row) {
    return item->scores.visits + (size_t)row * item->world->scene.path_columns;
}

// With ONE_PASS a photon has no row until it is detected, so it uses its walker's, beyond those of any hit.
FUNCTION GLOBAL Visit* visits_of(const WorkItem* item) {
    const uint most_hits = MOST_HITS(item->launch->hit_limit, item->launch->walkers);
    return visits_in_row(item, ONE_PASS ? most_hits + item->families.walker : item->story.row);
}

FUNCTION void detail_launch(WorkItem* item, const Photon* p) {
    Diary* diary = &item->story.diary;
    item->story.detected = false;
    diary->launch_weight = p->track.weight;
    diary->label = p->track.label;
    diary->in_medium = no_visit();
    start_voxel(&item->story);
    for (uint column = 0; column < item->world->scene.path_columns; ++column) {
        visits_of(item)[column] = no_visit();
    }
}

// Moves what the photon did since it last changed its medium into its record.
FUNCTION void close_medium(WorkItem* item) {
    Diary* diary = &item->story.diary;
    GLOBAL Visit* visit =
        visits_of(item) + as_uint(item->world->tables[item->world->scene.label_columns + diary->label]);
    visit->path += diary->in_medium.path;
    visit->scatterings += diary->in_medium.scatterings;
    visit->momentum += diary->in_medium.momentum;
    diary->in_medium = no_visit();
}

FUNCTION void detail_segment(WorkItem* item, const Photon* p) {
    Diary* diary = &item->story.diary;
    if (p->track.label != diary->label) {
        close_medium(item);
        diary->label = p->track.label;
    }
    diary->in_medium.path += p->track.path;
    diary->in_medium.scatterings += diary->in_voxel.scatterings;
    diary->in_medium.momentum += diary->in_voxel.momentum;
    start_voxel(&item->story);
}

// Model: scatterers in Brownian motion. The field of one path decorrelates as exp(-rate x delay), where the
// rate is the sum over media of 2 k^2 Db times the momentum transfer. Reference: D. A. Boas and A. G. Yodh,
// J. Opt. Soc. Am. A 14, 192 (1997).
FUNCTION float decorrelation_rate(const WorkItem* item) {
    const SceneParams* scene = &item->world->scene;
    float rate = 0.0F;
    for (uint column = 0; column < scene->path_columns; ++column) {
        rate = fma(item->world->tables[scene->delay_table + scene->delays + column],
                   visits_of(item)[column].momentum, rate);
    }
    return rate;
}

// Adds the photon to one receiver's counters, which start at `counter` (tally/layout.h).
FUNCTION void count_received(const WorkItem* item, const Photon* p, uint counter, float weight) {
    const SceneParams* scene = &item->world->scene;
    count_signed(item, p, counter + RECEIVED_PHOTONS, 1.0F);
    count_signed(item, p, counter + RECEIVED_WEIGHT, weight);
    const bool faint = fabs(weight) < 0x1p-16F;
    const float raised = faint ? weight * 0x1p16F : weight;
    count_signed(item, p, counter + (faint ? RECEIVED_FAINT_SQUARE : RECEIVED_SQUARE), raised * raised);
    count_signed(item, p, counter + RECEIVED_TIME, weight * p->track.time);
    counter += RECEIVED_FIXED;
    for (uint column = 0; column < scene->path_columns; ++column) {
        const uint label = as_uint(item->world->tables[scene->column_labels + column]);
        count_signed(item, p, counter + label - 1, weight * visits_of(item)[column].path);
    }
    counter += scene->labels - 1;
    count_signed(item, p,
                 counter + bin_of(item->world, p->track.time, scene->bins_per_time, scene->curve_bins),
                 weight);
    counter += scene->curve_bins;
    for (uint i = 0; i < scene->frequencies; ++i) {
        const Angle phase = angle_of_turns(item->world->tables[scene->frequency_table + i] * p->track.time);
        count_signed(item, p, counter++, weight * phase.cosine);
        count_signed(item, p, counter++, weight * phase.sine);
    }
    if (POLARISED) {
        count_stokes(item, p, counter, 1, weight, meridian_stokes(&p->track));
        count_stokes(item, p, counter + 3, 1, weight,
                     stokes_about(&p->track, upright_axis(p->track.direction)));
        counter += STOKES_COUNTERS;
    }
    if (TIME_SQUARES) {
        const float share = p->track.time * reciprocal(scene->time_limit);
        count_signed(item, p, counter++, weight * share * share);
    }
    if (CORRELATION) {
        const float rate = decorrelation_rate(item);
        for (uint i = 0; i < scene->delays; ++i) {
            count_signed(item, p, counter++,
                         weight * decay(rate * item->world->tables[scene->delay_table + i]));
        }
    }
    if (GUIDED) {
        count_signed(item, p, counter + (uint)p->ticket.number / COUNTER_BATCHES % FAMILY_COUNTERS, weight);
    }
}

FUNCTION void write_record(const WorkItem* item, const Photon* p, uint receiver) {
    const World* world = item->world;
    const Track* track = &p->track;
    const Hit hit = {receiver,
                     p->place.source,
                     p->place.pixel,
                     item->story.diary.launch_weight,
                     track->weight,
                     track->time,
                     position_of(world, track),
                     normalised(track->direction)};
    item->scores.hits[item->story.row] = hit;
    for (uint column = 0; ONE_PASS && column < world->scene.path_columns; ++column) {
        visits_in_row(item, item->story.row)[column] = visits_of(item)[column];
    }
    if (POLARISED) {
        item->scores.stokes[item->story.row] = meridian_stokes(track);
    }
}

FUNCTION void detail_escape(WorkItem* item, const Photon* p, Exit exit) {
    const World* world = item->world;
    const Track* track = &p->track;
    const uint receiver = find_receiver(world, track, exit);
    if (receiver == NO_RECEIVER) {
        return;
    }
    item->story.detected = true;
    close_medium(item);
    const bool may_be_kept = !ONE_PASS && p->ticket.number < item->launch->record_limit;
    if (may_be_kept) {
        atomic_max(&item->status->wanted_rows, item->story.row + 1);
    }
    if (may_be_kept || ONE_PASS || SENSITIVITIES) {  // their pass reads it
        write_record(item, p, receiver);
    }
    count_signed(item, p, COUNT_DETECTED, 1.0F);
    for (uint pattern = 0; pattern < patterns_of(world); ++pattern) {
        const uint entry = emitter_of(p, pattern) * world->scene.receivers + receiver;
        count_received(item, p, world->scene.receiver_counters + entry * world->scene.receiver_stride,
                       track->weight * pattern_factor(world, p, pattern));
    }
}
