// With LANES above 1, a CPU's work-item walks that many photons side by side. The common steps are plain
// loops over the lanes, which the compiler turns into vector instructions; all else is done photon by photon.

#if LANES > 1

#define PHOTON_WORDS (sizeof(Photon) / sizeof(uint))
#define ALL_LANES (~0U >> (MOST_LANES - LANES))
#define FEW_LANES 3            // so few photons walk faster alone
#define STEPS_OF_FEW 8         // in a round, which is then about as long as one of vectors
#define VECTOR_WIDTH 16        // floats in the widest registers
#define ROUNDS_PER_SURVEY 256  // then every lane is served, as a photon may grow late within one voxel

// The photons word by word, so that one vector holds one field of them all.
typedef struct {
    uint words[PHOTON_WORDS][LANES];
} Lanes;

typedef union {
    Photon photon;
    uint words[PHOTON_WORDS];
} PhotonWords;

FUNCTION Photon photon_in(const Lanes* lanes, uint lane) {
    PhotonWords both;
#pragma unroll
    for (uint word = 0; word < PHOTON_WORDS; ++word) {
        both.words[word] = lanes->words[word][lane];
    }
    return both.photon;
}

FUNCTION void put_photon(Lanes* lanes, uint lane, Photon p) {
    const PhotonWords both = {p};
#pragma unroll
    for (uint word = 0; word < PHOTON_WORDS; ++word) {
        lanes->words[word][lane] = both.words[word];
    }
}

// A step is worked out for every lane and kept for some. Under a branch, some compilers would load the fields
// that it needs lane by lane.
FUNCTION Photon either(bool stepped, Photon after, Photon before) {
    PhotonWords chosen = {after};
    const PhotonWords other = {before};
#pragma unroll
    for (uint word = 0; word < PHOTON_WORDS; ++word) {
        chosen.words[word] = select(other.words[word], chosen.words[word], (uint)stepped);
    }
    return chosen.photon;
}

// Takes the lowest lane from a set of them, a bit each.
FUNCTION uint take_lane(uint* set) {
    const uint lane = 31 - clz(*set & -*set);
    *set &= *set - 1;
    return lane;
}

FUNCTION void scatter_lanes(const WorkItem* item, Lanes* lanes) {
#pragma clang loop vectorize_width(VECTOR_WIDTH) unroll(disable)
    for (uint lane = 0; lane < LANES; ++lane) {
        const Photon p = photon_in(lanes, lane);
        Photon scattered = p;
        WorkItem own = *item;
        open_diary(&own, &p);
        scatter(&own, &scattered);
        close_diary(&own, &scattered);
        put_photon(lanes, lane,
                   either((int)will_scatter(&p.track) & (int)(p.track.state == WALKING), scattered, p));
    }
}

// Whether `next_code` would need no read, and `meet_medium` would do nothing.
FUNCTION bool meets_nothing(const SceneParams* scene, const Track* track) {
    return !VOXEL_OPTICS && !MIXED_LABELS && !CONCENTRATIONS &&
           (int)(track->code >= scene->first_interior) & (int)!is_faint(scene, track);
}

// What is left of a step of plain crossings, for what vectors cannot do. The sets have a bit for each lane.
typedef struct {
    Index words[LANES];
    uint units[LANES];
    uint depositing;
    uint unsure;   // of their new voxel's medium, or of roulette
    uint waiting;  // for a service, or for a crossing that is not plain
} Leftovers;

// The steps of `cross_face`, but for those that reach into memory.
FUNCTION void cross_lanes(const WorkItem* item, Lanes* lanes, Leftovers* left) {
    const SceneParams* scene = &item->world->scene;
    uint depositing = 0, unsure = 0, waiting = 0;
#pragma clang loop vectorize_width(VECTOR_WIDTH) unroll(disable)
    for (uint lane = 0; lane < LANES; ++lane) {
        WorkItem deferring = *item;
        deferring.staging.defers = true;
        Photon p = photon_in(lanes, lane);
        Photon crossed = p;
        const Crossing crossing = reach_face(scene, &crossed.track);
        const bool crosses = !will_scatter(&p.track);
        const bool plain = (int)crosses & (int)(p.track.state == WALKING) &
                           (int)is_plain(scene, &crossed.track) & (int)!closes_medium(&p);
        crossed.track.time = time_now(&crossed.track);
        open_diary(&deferring, &p);
        deferring.story.diary.label = p.track.label;  // as it is in a plain crossing, which spares a branch
        end_segment(&deferring, &crossed, true);
        close_diary(&deferring, &crossed);
        enter_voxel(item->world, &crossed, crossing);
        look_at_window(item->world, &crossed, p.track.path > 0.0F);
        p = either(plain, crossed, p);
        const bool sure = meets_nothing(scene, &p.track);
        p.track.code -= (int)plain & (int)sure;
        put_photon(lanes, lane, p);
        left->words[lane] = deferring.staging.deferred.word;
        left->units[lane] = deferring.staging.deferred.units;
        depositing |= (uint)((int)plain & (int)(deferring.staging.deferred.units != 0)) << lane;
        unsure |= (uint)((int)plain & (int)!sure) << lane;
        waiting |= (uint)((int)(p.track.state != WALKING) | ((int)crosses & (int)!plain)) << lane;
    }
    left->depositing = depositing;
    left->unsure = unsure;
    left->waiting = waiting;
}

FUNCTION void finish_crossings(WorkItem* item, Lanes* lanes, Leftovers* left) {
    while (left->depositing != 0) {
        const uint lane = take_lane(&left->depositing);
        const Addition addition = {left->words[lane], left->units[lane]};
        add_units(item->scores.volume, addition, false);
    }
    while (left->unsure != 0) {
        const uint lane = take_lane(&left->unsure);
        Photon p = photon_in(lanes, lane);
        p.track.code = next_code(item->world, p.track.code, p.track.voxel);
        open_diary(item, &p);
        meet_medium(item, &p, optics_in_voxel(item->world, p.place.brick_cell));
        close_diary(item, &p);
        put_photon(lanes, lane, p);
        left->waiting |= (uint)(p.track.state != WALKING) << lane;
    }
}

// One round of steps. Gives the lanes that then wait.
FUNCTION uint walk_lanes(WorkItem* item, Lanes* lanes) {
    for (uint step = 0; step < item->launch->scatter_steps; ++step) {
        scatter_lanes(item, lanes);
    }
    Leftovers left;
    left.waiting = 0;
    for (uint step = 0; step < item->launch->crossing_steps; ++step) {
        cross_lanes(item, lanes, &left);
        finish_crossings(item, lanes, &left);
    }
    return left.waiting;
}

// The lanes share a ticket, so that a core stays long in one slot.
FUNCTION bool start_from_ticket(WorkItem* item, Photon* p, Ticket* ticket, bool tickets_left) {
    p->ticket.number = ticket->number;
    p->ticket.queued = ticket->queued;
    tickets_left = start_next(item, p, tickets_left);
    ticket->number = p->ticket.number;
    ticket->queued = p->ticket.queued;
    return tickets_left;
}

// Once any core has found no ticket, the others keep the rest of theirs for the next launch.
FUNCTION bool tickets_ran_out(const WorkItem* item) {
    return item->launch->cursor + atomic_or(&item->status->cursor, 0U) > item->launch->tickets;
}

// As `transport`, with a round for each unit of the budget.
FUNCTION void transport_lanes(const WorkItem* given, Lanes* lanes, Ticket* ticket) {
    // A compiler optimises this again in each function above. With a copy it sees the pass here already, and
    // has half as much to carry up.
    WorkItem own = *given;
    own.pass = PASS_TALLY;
    WorkItem* item = &own;
    bool tickets_left = true;
    uint live = ALL_LANES;
    uint waiting = ALL_LANES;
    while (item->budget > 0) {
        const bool survey = --item->budget % ROUNDS_PER_SURVEY == 0;
        const bool alone = popcount(live) <= FEW_LANES;
        const bool more_to_start = tickets_left || ticket->queued > 0;
        waiting = (survey || alone ? ALL_LANES : waiting) & (more_to_start ? ALL_LANES : live);
        while (waiting != 0) {
            const uint lane = take_lane(&waiting);
            Photon p = photon_in(lanes, lane);
            if (survey && item->id == 0) {
                sample_state(item, &p);
            }
            item->families.walker = item->id * LANES + lane;
            open_diary(item, &p);
            walk_alone(item, &p, alone ? STEPS_OF_FEW : 1);
            attend(item, &p);
            if (p.track.state == IDLE) {
                tickets_left = start_from_ticket(item, &p, ticket, tickets_left);
            }
            close_diary(item, &p);
            put_photon(lanes, lane, p);
            live = (live & ~(1U << lane)) | (uint)(p.track.state != IDLE) << lane;
        }
        if (item->launch->finish ? !tickets_left && ticket->queued == 0 && live == 0
                                 : !tickets_left || (survey && tickets_ran_out(item))) {
            break;
        }
        waiting = alone ? ALL_LANES : walk_lanes(item, lanes);
    }
}

// As `resume_transport`. The ticket is kept after the photons.
FUNCTION bool resume_lanes(WorkItem* item, GLOBAL Photon* suspended) {
    Lanes lanes;
#pragma clang loop vectorize(disable) unroll(disable)
    for (uint lane = 0; lane < LANES; ++lane) {
        put_photon(&lanes, lane, suspended[lane]);
    }
    Ticket ticket = suspended[LANES].ticket;
    transport_lanes(item, &lanes, &ticket);
    suspended[LANES].ticket = ticket;
    bool unfinished = ticket.queued > 0;
#pragma clang loop vectorize(disable) unroll(disable)
    for (uint lane = 0; lane < LANES; ++lane) {
        suspended[lane] = photon_in(&lanes, lane);
        item->families.walker = item->id * LANES + lane;
        unfinished |= report_walker(item, suspended[lane].track.state != IDLE);
    }
    return unfinished;
}

#endif
