// The transport loop. Work-items are persistent: each runs photon after photon, alternating between a service
// and a stretch of walking. A round of that walk is some scattering steps and then some crossing steps.

#define STEPS_ALONE 256  // between services, where no other photon has to wait

// What every step needs (math/registers.cl).
FUNCTION void hold_for_walk(World* world) {
    hold(as_uint(0.5F));
    hold(as_uint(0x1p-32F));
    hold(as_uint(-1.0F / 720));
    world->scene.stride_y = (int)held((uint)world->scene.stride_y);
    world->scene.stride_z = (int)held((uint)world->scene.stride_z);
    for (int axis = 0; HOTSPOT && axis < 3; ++axis) {
        world->scene.hotspot_steps[axis] = held(world->scene.hotspot_steps[axis]);
    }
    world->grid = HELD_POINTER(const GLOBAL Code, world->grid);
}

FUNCTION void end_crossing_step(WorkItem* item) {
    if (INTERLEAVED && is_first_pass(item)) {
        pool_deposit(item);
    } else {
        gather_deposit(item);
    }
}

// On a GPU neighbouring work-items share instructions, so all take the same kind of step at once, and those
// that need another kind sit it out.
FUNCTION void walk_in_lockstep(WorkItem* item, Photon* p, bool repeats_scattering, bool repeats_crossing) {
    uint rounds = item->launch->rounds;
    KEEP_ROLLED
    do {
        rounds = afresh_uint(rounds - 1);
        uint steps = p->track.state != WALKING ? 0 : repeats_scattering ? item->launch->scatter_steps : 1;
        KEEP_ROLLED
        while ((int)will_scatter(&p->track) & (int)(steps-- > 0)) {
            scatter(item, p);
            if (!repeats_scattering) {
                break;
            }
        }
        if (!repeats_scattering) {
            p->track.to_scatter = afresh(p->track.to_scatter);
        }
        steps = item->launch->crossing_steps;
        KEEP_ROLLED
        do {
            if ((int)!will_scatter(&p->track) & (int)(afresh_uint(p->track.state) == WALKING)) {
                cross_face(item, p);
            }
            end_crossing_step(item);
        } while (repeats_crossing && --steps > 0);
    } while (rounds > 0);
}

FUNCTION void walk_alone(WorkItem* item, Photon* p, uint steps) {
    for (; steps > 0 && p->track.state == WALKING; --steps) {
        if (will_scatter(&p->track)) {
            scatter(item, p);
        } else {
            cross_face(item, p);
        }
    }
}

FUNCTION void walk(WorkItem* item, Photon* p) {
#if LOCKSTEP
    // At most one kind of step is repeated, and a loop that is known to run once costs nothing.
    if (item->launch->scatter_steps > 1) {
        walk_in_lockstep(item, p, true, false);
    } else if (item->launch->crossing_steps > 1) {
        walk_in_lockstep(item, p, false, true);
    } else {
        walk_in_lockstep(item, p, false, false);
    }
#else
    walk_alone(item, p, STEPS_ALONE);
#endif
}

// For the host, which learns the schedule from it.
FUNCTION void sample_state(const WorkItem* item, const Photon* p) {
    atomic_inc(&item->status->states[p->track.state]);
    atomic_add(&item->status->will_scatter, p->track.state == WALKING && will_scatter(&p->track) ? 1 : 0);
}

// Runs until the tickets or the budget are spent. Returns with a live photon only in the first pass.
FUNCTION void transport(WorkItem* item, Photon* p) {
    const bool first_pass = is_first_pass(item);
    bool tickets_left = true;
    while (!first_pass || !anyone(item->budget == 0)) {
        --item->budget;
        p->place.hotspot_place = HOTSPOT ? FAR_FROM_HOTSPOT : 0;
        attend(item, p);
        tickets_left = start_next(item, p, tickets_left);
        if (item->launch->finish ? !anyone(tickets_left || p->track.state != IDLE || p->ticket.queued > 0)
                                 : anyone(!tickets_left)) {
            break;
        }
        find_hotspot_place(item, p);
        walk(item, p);
        if (first_pass && LOCKSTEP && item->id < SAMPLED_WORK_ITEMS) {
            sample_state(item, p);
        }
    }
}

#if HOTSPOT
// Gives the hotspot to each of the launch's banks in turn.
FUNCTION void transport_through_hotspot(WorkItem* item, Photon* p) {
    const LaunchParams* launch = item->launch;
    item->staging.hotspot = HELD_POINTER(__local uint, item->staging.hotspot);
    const uint bank_tickets = max(launch->blocks << launch->bank_shift, 1U);
    const uint copy = get_group_id(0) & ((1U << launch->bank_shift) - 1);
    item->staging.hotspot_bank = launch->cursor / bank_tickets;
    do {
        clear_hotspot(item->staging.hotspot);
        transport(item, p);
        const Index first =
            first_cell_of(&launch->volume, item->staging.hotspot_bank + copy * slot_banks(launch));
        deliver_hotspot(&item->world->scene, item->staging.hotspot, item->scores.volume, first);
    } while (++item->staging.hotspot_bank * bank_tickets < launch->tickets);
}
#endif

// The first pass takes up the photon that the last launch left, so no launch ends on an idle device.
// True if it leaves one itself.
FUNCTION bool resume_transport(WorkItem* item, GLOBAL Photon* suspended) {
    Photon p = *suspended;
    // A field that this scene never uses is set to a constant, which needs no register.
    p.place.source = MANY_SOURCES ? p.place.source : 0;
    p.place.pixel = PATTERN_FACTORS || ONE_PASS ? p.place.pixel : 0;
    p.track.scatterings = ISOTROPIC_LATER ? p.track.scatterings : 0;
    p.place.slot_cell = (Index)p.place.slot_cell;
    p.place.brick_cell = BRICKS ? p.place.brick_cell : 0;
    p.place.hotspot_place = 0;
    p.track.path_rest = DENSE_MEDIA ? p.track.path_rest : 0.0F;
    p.track.absorbed_here = MEDIUM_SUMS ? p.track.absorbed_here : 0.0F;
    if (!UNEVEN) {
        p.track.per_size = vector(0.0F, 0.0F, 0.0F);
    }
    if (!CUTS) {
        clear_band(&p.track);
    }
    if (!GUIDED) {
        const Descent none = {0.0F, 0, 0};
        p.descent = none;
        p.off_window = false;
    }
    CLEAR_PADDING(p.track, Track, part);
    CLEAR_PADDING(p.ticket, Ticket, queued);
    CLEAR_PADDING(p, Photon, off_window);
    open_diary(item, &p);
    if (INTERLEAVED) {
        open_pool(item);
    }
    item->staging.cache_policy = cache_policy(item->scores.volume);
#if HOTSPOT
    transport_through_hotspot(item, &p);
#else
    transport(item, &p);
#endif
    while (GATHERS && item->staging.gathered_count != 0) {
        gather_deposit(item);
    }
    if (INTERLEAVED) {
        make_pooled_deposits(item);
    }
    close_diary(item, &p);
    *suspended = p;
    return report_walker(item, p.track.state != IDLE || p.ticket.queued > 0);
}
