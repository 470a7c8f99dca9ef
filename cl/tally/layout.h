// Where sums are kept. docs/architecture.md has a picture.

#define TILE_CELLS 64  // the host keeps a tally in tiles of so many cells, and only those that light reached
#define NO_CELL (~0U)  // of what lies in no bin
#define COUNTER_BATCHES 32  // the error batches of the counters

// The quantities of the volume tally: the weighted length; then with LENGTH_SHEETS the length times the
// weight at its start; then with ABSORBED_SHEETS the weight absorbed; then with MIXED_LABELS the part of it
// that the voxel's second label took; then with COMPLEX_SHEETS the real and the imaginary part of the
// weighted length times exp(-i omega t).
enum { QUANTITY_WEIGHTED_LENGTH, QUANTITY_PLAIN_LENGTH };
#define QUANTITY_ABSORBED (1 + LENGTH_SHEETS)
#define QUANTITY_ABSORBED_BY_SECOND (2 + LENGTH_SHEETS)
#define QUANTITY_REAL (1 + LENGTH_SHEETS + ABSORBED_SHEETS + MIXED_LABELS)

// The first counters: the energy balance. Those of emitters, rings and receivers follow, where SceneParams
// says. With MEDIUM_SUMS the last are the weight entered once more, and what each medium absorbed in each
// emitter. The two counts of the weight differ if some of the photons ran in a release without those sums.
// The weight emitted by fluorophores, and then the camera's images, come after all of them.
enum {
    COUNT_ENTERED,
    COUNT_MISSED,
    COUNT_SPECULAR,
    COUNT_ABSORBED,
    COUNT_ROULETTE_LOSS,
    COUNT_ROULETTE_GAIN,
    COUNT_LOST,      // photons, not weight
    COUNT_DETECTED,  // photons
    COUNT_EXPIRED,
    COUNT_FACE,                   // six, by face of the box
    COUNT_VOID = COUNT_FACE + 6,  // six, by the face crossed into a zero voxel
    FIXED_COUNTERS = COUNT_VOID + 6
};

// A receiver is a detector, or all detecting faces together. After these counters come its weighted path in
// each medium, its time curve, and a cosine and a sine for each frequency. With POLARISED, Q, U and V follow
// in the meridian frame and then about x. With TIME_SQUARES the weighted square of the time over the window's
// end follows, and then the weighted correlation at each delay.
//
// The copies of a guided photon are not independent, so their squares say little. The weight is then summed
// once more, in FAMILY_COUNTERS counters for each batch, and each family adds to one of them.
#define FAMILY_COUNTERS 128
#define STOKES_COUNTERS 6
enum {
    RECEIVED_PHOTONS,
    RECEIVED_WEIGHT,
    RECEIVED_SQUARE,        // of weights from 2^-16 up
    RECEIVED_FAINT_SQUARE,  // of the others, times 2^32
    RECEIVED_TIME,          // weighted
    RECEIVED_FIXED
};

// What a sum over detected photons adds in each voxel: weight x one measure x one factor.
enum { MEASURE_NONE, MEASURE_PATH, MEASURE_SCATTERINGS, MEASURE_MOMENTUM, MEASURE_SCATTERINGS_OVER_MUS };
enum { FACTOR_ONE, FACTOR_TIME, FACTOR_COSINE, FACTOR_SINE };
typedef struct {
    uint measure, factor;
} Moment;

// The part of a tally that a device holds at one time: some of its sheets, each in `slots` copies. A tally
// that is too large for the device has several sections, and the photons are run once for each.
typedef struct {
    ulong words_per_plane;  // one for each cell of all those copies together
    uint first_sheet, sheets;
    uint slots;            // a power of two; place.cl says which a photon uses
    uint cells_per_sheet;  // as it is stored, which with bricks is more than the scene's
} TallySection;
