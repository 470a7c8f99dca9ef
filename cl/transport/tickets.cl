// Which photon a work-item runs next. Work-items draw tickets from one counter until none is left.
//
// In the first pass a ticket stands for up to `chunk` photons of one slot: numbers that are `slots` apart.
// The tickets of one bank come before those of the next, so that few slots are in the cache at a time. In a
// later pass a ticket is one row: a detected photon, or one to trace.
//
// With 4 slots in 2 banks, a chunk of 3, and the photons 0 to 23, each slot has 2 tickets (`blocks`):
//
//   ticket    0        1         2           3           4        5         6           7
//   bank      0        0         0           0           1        1         1           1
//   slot      0        2         0           2           1        3         1           3
//   photons   0 4 8    2 6 10    12 16 20    14 18 22    1 5 9    3 7 11    13 17 21    15 19 23

// Queues the photons of the next ticket: none if they all lie outside the launch's range. False when the
// tickets are out, or those for the hotspot's bank are. The number is left one stride before the first
// photon.
FUNCTION bool take_ticket(WorkItem* item, Ticket* ticket) {
    const LaunchParams* launch = item->launch;
    const uint slots = launch->volume.slots;
    const uint drawn = launch->cursor + atomic_inc(&item->status->cursor);
    if (drawn >= launch->tickets) {
        return false;
    }
    if (!is_first_pass(item)) {
        const ulong row = launch->base + drawn;
        item->story.row = drawn;
        ticket->number = (item->pass == PASS_TRACE ? row : item->scores.numbers[row]) - slots;
        ticket->queued = 1;
        return true;
    }
    // A turn is one ticket for each slot of a bank, and a bank has `blocks` turns.
    const uint turn = drawn >> launch->bank_shift;
    const uint bank = launch->blocks > 1 ? quotient(turn, launch->per_blocks) : turn;
    const uint chunk = LOCKSTEP ? 1 : launch->chunk;
    const uint slot = bank + (drawn - (turn << launch->bank_shift)) * slot_banks(launch);
    const uint start = (turn - bank * launch->blocks) * chunk * slots + slot;
    const uint first = start < launch->first ? start + slots : start;
    const uint end = min(start + chunk * slots, launch->end);
    ticket->number = launch->base + first - slots;
    ticket->queued = first >= end ? 0 : LOCKSTEP ? 1 : (end - first + slots - 1) >> (31 - clz(slots));
    return !HOTSPOT || bank <= item->staging.hotspot_bank;
}

// Moves on to the ticket's next photon, and gives that photon's random stream.
FUNCTION Random next_on_ticket(const WorkItem* item, Ticket* ticket) {
    const World* world = item->world;
    ticket->queued -= 1;
    ticket->number += item->launch->volume.slots;
    return random_stream(world->scene.seed, REPLAY ? world->replay[ticket->number] : ticket->number);
}
