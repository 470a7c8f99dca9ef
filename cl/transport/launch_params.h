// What the host tells one launch of a transport kernel, and what it hears back.

typedef struct {
    TallySection volume, sensitivity, counters;

    // The work (tickets.cl). The first pass runs the photons base + first to base + end - 1, as `blocks`
    // tickets for each slot, with `chunk` photons on each. A later pass runs `tickets` rows from row `base`.
    ulong base;
    ulong per_blocks;  // 2^64 over `blocks`, rounded up
    uint first, end;
    uint tickets, chunk, blocks;
    uint bank_shift;  // a bank has 2^bank_shift slots

    // When to return. Once the tickets are out, 1 follows the live photons to their end, and 0 leaves them to
    // the next launch.
    uint finish;
    uint budget;  // the most services by one work-item, or with lanes the most rounds: a guard for watchdogs

    // The schedule (loop.cl). Results do not depend on it.
    uint scatter_steps, crossing_steps, rounds;

    ulong record_limit;  // the host keeps records only of photons with lower numbers

    uint cached_slots;   // those of the volume's slots that a photon uses after its first service
    uint walkers;        // work-items, times their lanes
    uint hit_limit;      // the launch ends early once so many detected photons wait for their second pass
    uint writes_points;  // of trajectories; with 0 they are only counted
    uint cursor;         // the tickets that an earlier launch took
} LaunchParams;

// Each live photon may still be detected once the limit is reached.
#define MOST_HITS(hit_limit, walkers) ((hit_limit) + (walkers) + 1)

#define SAMPLED_WORK_ITEMS 128

// What a debug build verifies at every service (checks.cl): X(its constant, what must hold).
#define PHOTON_CHECKS(X)                                               \
    X(CHECK_WEIGHT, "a weight is from 0 to 1, or to 10 with roulette") \
    X(CHECK_DIRECTION, "a direction has unit length")                  \
    X(CHECK_POSITION, "a photon is within its voxel and the grid")     \
    X(CHECK_DISTANCES, "its distances and its time are not negative")
#define CHECK_CONSTANT(constant, text) constant,
enum { PHOTON_CHECKS(CHECK_CONSTANT) };

typedef struct {
    uint cursor;          // tickets asked for in this launch
    uint suspended;       // work-items that still hold photons
    uint states[STATES];  // how often some work-items were in each when a service began
    uint will_scatter;    // of those that were walking
    uint idle, claimed;   // walkers, and the requests for one (guide/sharing.cl)
    uint wanted_rows;     // of the detail pass, up to its last photon below the `record_limit`
    // The rest lasts from launch to launch.
    uint listed;         // detected photons that wait for their second pass
    uint nearly_full;    // a tally must be drained
    uint strays;         // photons that were detected once, but not when run again
    uint failed_checks;  // a bit for each of PHOTON_CHECKS
} Status;
