// A photon and all its copies are a family, and share its number. The first pass walks a family depth first:
// the first copy of a split goes on at once, and the others wait as a brood on the walker's stack. A later
// pass follows one line alone.

FUNCTION uint bits_for(uint copies) {
    return 32 - clz(copies - 1);
}

// A choice never straddles two words, which wastes at most three bits of each.
FUNCTION uint place_in_line(const Descent* descent, uint copies) {
    const uint room = 32 - descent->line_bits % 32;
    return descent->line_bits + (bits_for(copies) > room ? room : 0);
}

FUNCTION bool may_split(const Descent* descent, uint copies) {
    return place_in_line(descent, copies) < 32 * LINE_WORDS && descent->nesting < MOST_NESTING;
}

// Turns the parent into one of its copies. A copy's stream follows from its parent's and from its own place
// among the copies, so they can run in any order and anywhere. Free paths have no memory, so each draws its
// own.
FUNCTION void become_copy(Photon* p, uint copy, uint copies) {
    Track* track = &p->track;
    track->random = branched_stream(track->random, copy + 1);
    if (copy > 0) {
        clear_emission(track);
    }
    track->weight *= reciprocal((float)copies);
    draw_first_distance(track);
    p->descent.line_bits = place_in_line(&p->descent, copies) + bits_for(copies);
    p->descent.nesting += copy + 1 < copies ? 1 : 0;
}

FUNCTION GLOBAL Walker* walker_of(const WorkItem* item) {
    return item->families.walkers + item->families.walker;
}

FUNCTION GLOBAL Brood* brood_at(const Families* families, uint walker, uint depth) {
    return families->broods + (size_t)depth * families->walker_count + walker;
}

FUNCTION void start_family(const WorkItem* item, Photon* p) {
    const Descent none = {1.0F, 0, 0};
    p->descent = none;
    p->off_window = false;
    if (is_first_pass(item)) {
        const Line first_copies = {{0}};
        walker_of(item)->line = first_copies;
    }
}

// Here and in `take_copy`, fields move straight between the photon and the stack. If they pass through a
// private Brood, NVIDIA's compiler keeps the whole photon in memory, at a third of the speed.
FUNCTION void leave_brood(const WorkItem* item, const Photon* p, uint copies) {
    GLOBAL Walker* walker = walker_of(item);
    GLOBAL Brood* brood = brood_at(&item->families, item->families.walker, walker->broods++);
    const Track* track = &p->track;
    brood->number = p->ticket.number;
    brood->random = track->random;
    brood->line = walker->line;
    brood->descent = p->descent;
    brood->offset = track->offset;
    brood->direction = track->direction;
    brood->weight = track->weight;
    brood->time = track->time;
    brood->voxel = track->voxel;
    brood->label = track->label;
    brood->scatterings = ISOTROPIC_LATER ? track->scatterings : 0;
    brood->source = MANY_SOURCES ? p->place.source : 0;
    brood->pixel = PATTERN_FACTORS ? p->place.pixel : 0;

#if FLUORESCENT
    brood->first_row = track->first_row;
#endif
#if POLARISED
    brood->polarisation = track->polarisation;
#endif
    brood->copies = brood->end = copies;
    brood->next = 1;
}

// The copy that this pass follows: the one that was detected, or else the first.
FUNCTION uint followed_copy(const WorkItem* item, const Photon* p, uint copies) {
    if (item->pass != PASS_DETAIL && item->pass != PASS_SENSITIVITY) {
        return 0;
    }
    const uint place = place_in_line(&p->descent, copies);
    const uint word = item->families.lines[item->launch->base + item->story.row].words[place / 32];
    return word >> place % 32 & ((1U << bits_for(copies)) - 1);
}

FUNCTION void split(WorkItem* item, Photon* p, uint copies) {
    if (is_first_pass(item)) {
        leave_brood(item, p, copies);
    }
    on_split(item, copies);
    become_copy(p, followed_copy(item, p, copies), copies);
}

// For an idle walker of the first pass: starts the copy that waits on top of its stack, if there is one.
FUNCTION void take_copy(WorkItem* item, Photon* p) {
    GLOBAL Walker* walker = walker_of(item);
    const uint depth = walker->broods;
    if (depth == 0) {
        return;
    }
    GLOBAL Brood* brood = brood_at(&item->families, item->families.walker, depth - 1);
    const uint copy = brood->next, copies = brood->copies, end = brood->end;
    Line line = brood->line;
    Track* track = &p->track;
    p->ticket.number = brood->number;
    p->descent = brood->descent;
    p->off_window = false;
    p->place.source = MANY_SOURCES ? brood->source : 0;
    p->place.pixel = PATTERN_FACTORS ? brood->pixel : 0;
    track->random = brood->random;
    track->offset = brood->offset;
    track->direction = brood->direction;
    track->weight = brood->weight;
    track->time = brood->time;
    track->voxel = brood->voxel;
    track->label = brood->label;
    track->scatterings = ISOTROPIC_LATER ? brood->scatterings : 0;

#if FLUORESCENT
    track->first_row = brood->first_row;
#endif
#if POLARISED
    track->polarisation = brood->polarisation;
#endif
    track->path = track->path_rest = track->absorbed = track->absorbed_here = 0.0F;
    track->code = 0;

    const uint place = place_in_line(&p->descent, copies);
#pragma unroll
    for (uint word = 0; word < LINE_WORDS; ++word) {
        line.words[word] |= word == place / 32 ? copy << place % 32 : 0;
    }
    walker->line = line;
    walker->broods = copy + 1 < end ? depth : depth - 1;
    brood->next = copy + 1;

    choose_slot(item, p, false);
    find_place(item, p);
    track->optics = optics_of(item->world, p, track->label);
    become_copy(p, copy, copies);
    measure_voxel(item->world, track);
    resume_walking(item->world, track);
}
