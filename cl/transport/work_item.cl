// All that one work-item holds during a launch, apart from its photon.

// Every pass walks the same paths, and scores them differently (score/events.cl). The pass is a constant in
// each kernel, so the others' code is dropped.
enum { PASS_TALLY, PASS_DETAIL, PASS_SENSITIVITY, PASS_TRACE };

// Where the scorers write. arguments.h says what each buffer holds.
typedef struct {
    Tally volume, counters, sensitivity;
    GLOBAL ulong* numbers;
    GLOBAL Hit* hits;
    GLOBAL Visit* visits;
    GLOBAL Stokes* stokes;
    GLOBAL uint* point_offsets;
    GLOBAL Point* points;
} Scores;

// What a later pass remembers of its photon. The first pass keeps at most the diary, to stay fast.
typedef struct {
    uint row;       // of the photon, among those of this launch
    bool detected;  // again, in this pass
    Diary diary;

    // score/sensitivity.cl
    uint first_sheet;  // that it adds to, in its first emitter
    float first_factor, second_factor;
    float path_before_isotropy;  // in this voxel, if it is here that it began to scatter isotropically

    // score/trace.cl
    uint point_count;
    bool expired;
    Vector expired_at;
    Stokes stokes;  // at its last point
} Story;

// A deposit that every pattern has its share of (forms/interleaving.cl).
typedef struct __attribute__((aligned(16))) {
    Index first;  // the cell of the first pattern
    float value, dither;
    uint factors;  // where they start in `tables`
} SharedDeposit;

// Deposits that are on their way to the volume tally, in the forms that do not make them at once.
typedef struct {
    __local uint* hotspot;  // forms/hotspot.cl
    uint hotspot_bank;      // the bank of slots that it is summing for

    bool defers;  // a common deposit is left in `deferred`, for gather.cl or lanes.cl to make
    Addition deferred;
    __local Addition* gathered;  // forms/gather.cl: the last few of every work-item in the group
    uint gathered_count;
    ulong cache_policy;

    // forms/pooling.cl
    SharedDeposit shared;          // of this step
    __local SharedDeposit* pools;  // one for each warp of the group
    uint pool_end;                 // of its own
} Staging;

// Where the copies of guided photons wait (guide/family.cl). arguments.h says what each buffer holds.
typedef struct {
    GLOBAL Walker* walkers;
    GLOBAL Brood* broods;
    GLOBAL uint* idle_walkers;
    GLOBAL Line* lines;
    uint walker_count;
    uint walker;  // of the photon at hand
} Families;

// It only points to the World. With that inside it, NVIDIA's compiler keeps the whole struct in memory rather
// than in registers, which halves the speed.
typedef struct {
    int pass;
    size_t id;  // OpenCL's global one
    const World* world;
    const LaunchParams* launch;
    GLOBAL Status* status;
    uint budget;                      // what is left of the launch's
    const GLOBAL Entry* fixed_entry;  // forms/fixed_ray.cl
    Scores scores;
    Families families;
    Staging staging;
    Story story;
} WorkItem;

// Only the first pass runs ranges of photons and may be suspended. The others run rows, each to its end.
FUNCTION bool is_first_pass(const WorkItem* item) {
    return item->pass == PASS_TALLY;
}

// The features let the compiler drop a scorer early, before it knows the pass.
FUNCTION bool senses(const WorkItem* item) {
    return SENSITIVITIES && item->pass == PASS_SENSITIVITY;
}

FUNCTION bool traces(const WorkItem* item) {
    return TRAJECTORIES && item->pass == PASS_TRACE;
}

// Whether this pass makes the records of detected photons, and their receivers' sums.
FUNCTION bool makes_records(const WorkItem* item) {
    return item->pass == (ONE_PASS ? PASS_TALLY : PASS_DETAIL);
}
