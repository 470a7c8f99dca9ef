// The third pass, for detected photons alone: how each voxel's properties bear on each receiver's signal.
//
// Model: perturbation Monte Carlo. A photon that arrives with weight w after a path L in a voxel changes the
// signal by -w L for each unit of mua there. So every voxel on its way gets its final weight, known from the
// second pass, times a measure of its visit and a factor of its time of arrival (Moment, in tally/layout.h).
// Neglects: terms of second order in the change.
// Reference: R. Yao, X. Intes and Q. Fang, Biomed. Opt. Express 9, 4588 (2018).
//
// The sensitivity tally is a stack of sheets, [moment][emitter][receiver][gate].

FUNCTION float moment_factor(const World* world, Moment moment, float time) {
    if (moment.factor == FACTOR_ONE || moment.factor == FACTOR_TIME) {
        return moment.factor == FACTOR_ONE ? 1.0F : time;
    }
    const float frequency = world->scene.frequencies > 0 ? world->tables[world->scene.frequency_table] : 0.0F;
    const Angle phase = angle_of_turns(frequency * time);
    return moment.factor == FACTOR_COSINE ? phase.cosine : phase.sine;
}

// Looks up how this photon will end, from the pass before.
FUNCTION void sense_launch(WorkItem* item) {
    const SceneParams* scene = &item->world->scene;
    const Hit hit = item->scores.hits[item->story.row];
    item->story.detected = false;
    start_voxel(&item->story);
    item->story.first_sheet =
        hit.receiver * scene->gates + bin_of(item->world, hit.time, scene->gates_per_time, scene->gates);
    item->story.first_factor = hit.weight * moment_factor(item->world, scene->first_moment, hit.time);
    item->story.second_factor = hit.weight * moment_factor(item->world, scene->second_moment, hit.time);
}

// For N events on a path L, d ln(the path's probability) / d mus is N / mus - L. This gives N / mus, and the
// host takes L off. Where the photon sees only mus (1 - g), L counts 1 - g times, so g L is given back.
FUNCTION float scatterings_over_mus(const WorkItem* item, const Photon* p) {
    const float scatterings = (float)item->story.diary.in_voxel.scatterings;
    if (!scatters_isotropically(&item->world->scene, &p->track)) {
        return scatterings * p->track.optics.median_free_path * (1 / LN2);
    }
    const Optics given = given_optics(item->world, p, p->track.label);
    return fma(given.g, p->track.path - item->story.path_before_isotropy,
               scatterings * given.median_free_path * (1 / LN2));
}

FUNCTION void deposit_moment(const WorkItem* item, const Photon* p, uint which, uint measure, float factor) {
    const SceneParams* scene = &item->world->scene;
    const float amount = measure == MEASURE_PATH          ? p->track.path
                         : measure == MEASURE_MOMENTUM    ? item->story.diary.in_voxel.momentum
                         : measure == MEASURE_SCATTERINGS ? (float)item->story.diary.in_voxel.scatterings
                                                          : scatterings_over_mus(item, p);
    const uint cell = sheet_cell(item->world, &p->track);
    const bool counts = measure != MEASURE_NONE && !(BINNED && cell == NO_CELL);
    for (uint pattern = 0; counts && pattern < patterns_of(item->world); ++pattern) {
        const uint sheet =
            (which * scene->emitters + emitter_of(p, pattern)) * scene->receivers * scene->gates +
            item->story.first_sheet - item->launch->sensitivity.first_sheet;
        if (sheet < item->launch->sensitivity.sheets) {
            add_signed(item->scores.sensitivity, (Index)sheet * scene->cells_per_sheet + cell,
                       amount * factor * pattern_factor(item->world, p, pattern), dither_of(p->track.random));
        }
    }
}

FUNCTION void sense_segment(WorkItem* item, const Photon* p) {
    deposit_moment(item, p, 0, item->world->scene.first_moment.measure, item->story.first_factor);
    deposit_moment(item, p, 1, item->world->scene.second_moment.measure, item->story.second_factor);
    start_voxel(&item->story);
}

FUNCTION void sense_escape(WorkItem* item, const Photon* p, Exit exit) {
    item->story.detected = find_receiver(item->world, &p->track, exit) != NO_RECEIVER;
}
