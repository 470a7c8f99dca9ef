// A service: the rare work between steps, from a boundary to the start of the next photon.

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

// Does whatever the photon waits for.
FUNCTION void attend(Run* run, Photon* p) {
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
}

// False once there is no photon left to start.
FUNCTION bool start_next(Run* run, Photon* p, bool tickets_left) {
    if (p->state == IDLE && p->queued == 0 && tickets_left) {
        tickets_left = take_ticket(run, p);
    }
    if (p->state == IDLE && p->queued > 0) {
        launch_photon(run, p);
    }
    return tickets_left;
}
