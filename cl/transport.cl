// The transport loop and its kernels. Work-items are persistent: each runs photon after photon.

// The photon's last stretch is cut where the window ends. How far past that it had scattered depends on the
// schedule, so its dither is drawn afresh.
FUNCTION void expire(Run* run, Photon* p) {
    const float limit = run->world.scene.time_limit;
    const float path = fmax(limit - p->time, 0.0F) * reciprocal(p->optics.n);
    if (run->pass == PASS_TRACE) {
        p->offset = along(p->offset, path - p->path, p->direction);
    }
    p->random = random_stream(~run->world.scene.seed, p->number);
    p->path = path;
    p->time = limit;
    absorb(run, p, false);
}

FUNCTION void end_photon(Run* run, Photon* p) {
    uint fate = COUNT_ROULETTE_LOSS;
    bool detected = false;
    if (p->state == EXPIRING) {
        expire(run, p);
        fate = COUNT_EXPIRED;
    } else if (p->state == AT_BOUNDARY) {
        const uint face = crossed_face(&run->world, p);
        const bool from_box = label_of(&run->world, p->index) != 0;
        detected = observe_escape(run, p, face, from_box);
        fate = (from_box ? COUNT_FACE : COUNT_VOID) + face;
    }
    count(run, p, fate, p->weight);
    count(run, p, COUNT_ABSORBED, p->absorbed);
    trace_point(run, p);
    if (run->pass == PASS_TRACE && !run->launch.writes_points) {
        run->point_offsets[run->row] = run->point_count;
    } else if ((run->pass == PASS_DETAIL || run->pass == PASS_SENSITIVITY) && !detected) {
        atomic_inc(&run->status->strays);
    }
    p->state = IDLE;
}

// Does whatever the photon waits for. False once there is no photon left to start.
FUNCTION bool serve(Run* run, Photon* p, bool tickets_left) {
    // A photon that stays long in one voxel would otherwise expire only on leaving it, with the same result.
    if (p->state == WALKING && is_late(run, p)) {
        p->state = EXPIRING;
    }
    if (LONG_WORDS && !SOURCE_BOX && p->state != IDLE) {
        choose_slot(run, p, false);
    }
    if (p->state > AT_BOUNDARY || (p->state == AT_BOUNDARY && meet_boundary(run, p))) {
        end_photon(run, p);
    }
    if (p->state == IDLE && p->queued == 0 && tickets_left) {
        tickets_left = take_ticket(run, p);
    }
    if (p->state == IDLE && p->queued > 0) {
        launch_photon(run, p);
    }
    return tickets_left;
}

// On a GPU neighbouring work-items share instructions, so all take the same kind of step at once, and those
// that need another kind sit it out.
FUNCTION void walk_in_lockstep(Run* run, Photon* p, uint scatter_steps, uint crossing_steps) {
    uint rounds = run->launch.rounds;
#pragma nounroll
    do {
        uint steps = scatter_steps;
#pragma nounroll
        while ((int)will_scatter(p) & (int)(p->state == WALKING) & (int)(steps > 0)) {
            scatter(run, p);
            --steps;
        }
        steps = crossing_steps;
#pragma nounroll
        do {
            if ((int)!will_scatter(p) & (int)(p->state == WALKING)) {
                cross_face(run, p);
            }
            gather(run);
        } while (--steps > 0);
    } while (--rounds > 0);
}

FUNCTION void walk(Run* run, Photon* p) {
#if LOCKSTEP
    // At most one kind of step is repeated, and a loop that is known to run once costs nothing.
    if (run->launch.scatter_steps > 1) {
        walk_in_lockstep(run, p, run->launch.scatter_steps, 1);
    } else if (run->launch.crossing_steps > 1) {
        walk_in_lockstep(run, p, 1, run->launch.crossing_steps);
    } else {
        walk_in_lockstep(run, p, 1, 1);
    }
#else
    for (uint step = run->launch.rounds; step > 0 && p->state == WALKING; --step) {
        if (will_scatter(p)) {
            scatter(run, p);
        } else {
            cross_face(run, p);
        }
    }
#endif
}

// Runs until the tickets or the budget are spent. Returns with a live photon only in the first pass.
FUNCTION void transport(Run* run, Photon* p) {
    const bool first_pass = run->pass == PASS_TALLY;
    bool tickets_left = true;
    while (!first_pass || !anyone(run->budget == 0)) {
        --run->budget;
        tickets_left = serve(run, p, tickets_left);
        if (run->launch.finish ? !anyone(tickets_left || p->state != IDLE || p->queued > 0)
                               : anyone(!tickets_left)) {
            break;
        }
        walk(run, p);
        if (first_pass && LOCKSTEP && get_global_id(0) < SAMPLED_WORK_ITEMS) {
            atomic_inc(&run->status->states[p->state]);
            atomic_add(&run->status->will_scatter, p->state == WALKING && will_scatter(p) ? 1 : 0);
        }
    }
    while (GATHERS && run->noted != 0) {
        gather(run);
    }
}

#if SOURCE_BOX
// Gives the box to each of the launch's batches in turn.
FUNCTION void transport_through_box(Run* run, Photon* p) {
    const LaunchParams* launch = &run->launch;
    const uint group_tickets = max(launch->blocks << launch->group_shift, 1U);
    const uint copy = get_group_id(0) & ((1U << launch->group_shift) - 1);
    run->box_group = launch->cursor / group_tickets;
    do {
        clear_box(run->box);
        locate(run, p);
        transport(run, p);
        const Index first = first_cell_of(&launch->volume, run->box_group + copy * slot_groups(launch));
        deliver_box(&run->world.scene, run->box, run->volume.words + first);
    } while (++run->box_group * group_tickets < launch->tickets);
}
#endif

// Every kernel takes the same arguments; a buffer that the scene does not need is null.
#define TRANSPORT_KERNEL(name, which_pass)                                                            \
    __kernel KERNEL_GROUP void name(                                                                  \
        const SceneParams scene, const LaunchParams launch, const GLOBAL CODE* restrict grid,         \
        const GLOBAL Optics* restrict media, const GLOBAL float* restrict voxel_optics,               \
        const GLOBAL uint* restrict voxel_mix, const GLOBAL SourceParams* restrict sources,           \
        const GLOBAL DetectorParams* restrict detectors, const GLOBAL float* restrict tables,         \
        const GLOBAL ulong* restrict replay, GLOBAL Status* status, GLOBAL Photon* suspended,         \
        GLOBAL Word* volume, GLOBAL Word* counters, GLOBAL Word* sensitivity, GLOBAL ulong* numbers,  \
        GLOBAL Hit* hits, GLOBAL Visit* visits, GLOBAL uint* point_offsets, GLOBAL Point* points) {   \
        __local Addition notes[GATHERS ? GATHER_GROUP * GATHER_ROW : 1];                              \
        __local uint box[SOURCE_BOX && which_pass == PASS_TALLY ? BOX_CELLS : 1];                     \
        Run run = {which_pass,                                                                        \
                   {scene, grid, media, voxel_optics, voxel_mix, sources, detectors, tables, replay}, \
                   launch,                                                                            \
                   status,                                                                            \
                   {volume, (Index)launch.volume.plane, status},                                      \
                   {counters, (Index)launch.counters.plane, status},                                  \
                   {sensitivity, (Index)launch.sensitivity.plane, status},                            \
                   numbers,                                                                           \
                   hits,                                                                              \
                   visits,                                                                            \
                   point_offsets,                                                                     \
                   points,                                                                            \
                   launch.budget,                                                                     \
                   box,                                                                               \
                   0,                                                                                 \
                   notes};                                                                            \
        run_pass(&run, suspended + get_global_id(0));                                                 \
    }

// The first pass takes up the photons that its last launch left, so no launch ends on an idle device.
FUNCTION void run_pass(Run* run, GLOBAL Photon* suspended) {
    Photon p = {{0.0F, 0.0F, 0.0F, 0.0F}};
    if (run->pass != PASS_TALLY) {
        transport(run, &p);
        return;
    }
    p = *suspended;
    // Constants need no registers.
    p.source = MANY_SOURCES ? p.source : 0;
    p.pixel = PATTERN_FACTORS ? p.pixel : 0;
    p.scatterings = ISOTROPIC_LATER ? p.scatterings : 0;
    p.slot_cell = (Index)p.slot_cell;
    p.brick_cell = BRICKS ? p.brick_cell : 0;
    p.box_place = 0;
    if (DETECTS && atomic_or(&run->status->hits, 0U) > run->launch.hit_limit) {
        run->budget = 0;
    }
#if SOURCE_BOX
    transport_through_box(run, &p);
#else
    transport(run, &p);
#endif
    *suspended = p;
    if (p.state != IDLE || p.queued > 0) {
        atomic_inc(&run->status->suspended);
    }
}

TRANSPORT_KERNEL(tally_photons, PASS_TALLY)
#if DETECTS
TRANSPORT_KERNEL(detail_photons, PASS_DETAIL)
#endif
#if SENSITIVITIES
TRANSPORT_KERNEL(sense_photons, PASS_SENSITIVITY)
#endif
#if TRAJECTORIES
TRANSPORT_KERNEL(trace_photons, PASS_TRACE)
#endif
