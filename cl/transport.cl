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
    const bool walking = p->state == WILL_SCATTER || p->state == WILL_CROSS;
    // A photon that stays long in one voxel would otherwise expire only on leaving it, with the same result.
    if (walking && is_late(run, p)) {
        p->state = EXPIRING;
    }
    if (LONG_WORDS && walking) {
        locate(run, p, false);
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
FUNCTION void walk(Run* run, Photon* p) {
#if LOCKSTEP
    uint rounds = run->launch.rounds;
    do {
        uint steps = run->launch.scatter_steps;
#pragma nounroll
        do {
            if (p->state == WILL_SCATTER) {
                scatter(run, p);
            }
        } while (--steps > 0);
        steps = run->launch.crossing_steps;
#pragma nounroll
        do {
            if (p->state == WILL_CROSS) {
                cross_face(run, p);
            }
            gather(run);
        } while (--steps > 0);
    } while (--rounds > 0);
#else
    for (uint step = run->launch.rounds; step > 0; --step) {
        if (p->state == WILL_SCATTER) {
            scatter(run, p);
        } else if (p->state == WILL_CROSS) {
            cross_face(run, p);
        } else {
            break;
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
        }
    }
    while (GATHERS && run->noted != 0) {
        gather(run);
    }
}

// Every kernel takes the same arguments; a buffer that the scene does not need is null.
#define TRANSPORT_KERNEL(name, which_pass)                                                            \
    __kernel KERNEL_GROUP void name(                                                                  \
        const SceneParams scene, const LaunchParams launch, const GLOBAL CODE* restrict grid,         \
        const GLOBAL Optics* restrict media, const GLOBAL Optics* restrict voxel_optics,              \
        const GLOBAL uint* restrict voxel_mix, const GLOBAL SourceParams* restrict sources,           \
        const GLOBAL DetectorParams* restrict detectors, const GLOBAL float* restrict tables,         \
        const GLOBAL ulong* restrict replay, GLOBAL Status* status, GLOBAL Photon* suspended,         \
        GLOBAL Word* volume, GLOBAL Word* counters, GLOBAL Word* sensitivity, GLOBAL ulong* numbers,  \
        GLOBAL Hit* hits, GLOBAL Visit* visits, GLOBAL uint* point_offsets, GLOBAL Point* points) {   \
        __local Addition notes[GATHERS ? GATHER_GROUP * GATHER_ROW : 1];                              \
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
    p.cell = (Index)p.cell;
    if (!DETECTS || !anyone(atomic_or(&run->status->hits, 0U) > run->launch.hit_limit)) {
        transport(run, &p);
    }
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
