// A service: the rare work between steps, from a boundary to the start of the next photon. On a GPU it is
// done for many work-items at once, every few dozen steps, so that it does not hold up every step.

// Cuts the photon's last segment where the window ends. Its last deposits take their dither from its random
// state, but that state depends on the schedule: on how long it went on scattering before a service saw it.
// So the state is replaced by one that follows from the photon's number alone.
FUNCTION void expire(WorkItem* item, Photon* p, bool on_face) {
    const SceneParams* scene = &item->world->scene;
    on_expiry(item, p, on_face);
    p->track.random = random_stream(~scene->seed, p->ticket.number);
    p->track.path = path_in_window(scene, &p->track);
    p->track.time = scene->time_limit;
    end_segment(item, p, false);
}

FUNCTION void end_photon(WorkItem* item, Photon* p, bool on_face, Exit exit) {
    uint fate = COUNT_ROULETTE_LOSS;
    if (p->track.state == EXPIRING) {
        expire(item, p, on_face);
        fate = COUNT_EXPIRED;
    } else if (p->track.state == AT_BOUNDARY) {
        on_escape(item, p, exit);
        fate = (exit.from_box ? COUNT_FACE : COUNT_VOID) + exit.face;
    }
    leave_medium(item, p);
    on_end(item, p, fate);
    p->track.state = IDLE;
}

// Does whatever the photon waits for.
FUNCTION void attend(WorkItem* item, Photon* p) {
    Track* track = &p->track;
    check_track(item, track);
    const bool on_face = track->state != WALKING && !(CUT_TREES && track->state == NEAR_SURFACE);
    // A photon that stays long in one voxel would otherwise expire only on leaving it, with the same result.
    if (!on_face && is_late(&item->world->scene, track)) {
        track->state = EXPIRING;
    }
    settle_place(item, p);
    Exit exit = {0, false};
    bool ends = track->state > AT_BOUNDARY || (track->state == AT_BOUNDARY && meet_boundary(item, p, &exit));
    if (GUIDED && !ends && track->state != IDLE && p->off_window) {
        play_window(item, p);
        ends = track->state == KILLED;
    }
    if (ends && is_exciting(track)) {
        launch_emission(item, p);
    } else if (ends) {
        end_photon(item, p, on_face, exit);
    }
    if (GUIDED && is_first_pass(item) && track->state == IDLE) {
        take_copy(item, p);
    }
    if (CUT_TREES && track->state == NEAR_SURFACE) {
        look_ahead(item, p);
    }
}

// Starts a photon if the work-item has none. False once there are no tickets left.
FUNCTION bool start_next(WorkItem* item, Photon* p, bool tickets_left) {
    if (p->track.state == IDLE && p->ticket.queued == 0 && tickets_left) {
        tickets_left = take_ticket(item, &p->ticket);
    }
    if (p->track.state == IDLE && p->ticket.queued > 0) {
        launch_photon(item, p);
    }
    return tickets_left;
}
