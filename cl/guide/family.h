// Guided transport (docs/guide.md): the importance map, and the families into which it splits photons.

// The map has a byte for each of its cells, which gives the importance in steps of about a quarter of an
// octave: it is the exponent and two more bits of a float. The least is 1/8, so that roulette raises no
// weight above 8.
#define LEAST_IMPORTANCE 0.125F
#define IMPORTANCE_SHIFT 21

// Where the map lies. It has a block of cells for each emitter and each slice of time.
typedef struct {
    uint first[3], last[3];  // voxels of the padded grid; one beyond them has the importance of the nearest
    uint shift;              // a cell is 2^shift voxels wide
    uint stride_y, stride_z, slice_cells, slices;
    float start_time, slices_per_time;  // from when light first enters the tissue
    float table_g;                      // with PHASE_TABLE, its mean cosine
    uint exciting_cells;                // with FLUORESCENT, where the blocks of the exciting light start
} MapParams;

#define MOST_COPIES 16   // at one split
#define MOST_NESTING 64  // broods that wait behind one photon
#define LINE_WORDS 4

// Which copy a photon was at each split since its launch, from the lowest bit up. A split into n copies takes
// as many bits as n - 1 has. With the photon's number, this fixes its whole path.
typedef struct {
    uint words[LINE_WORDS];
} Line;

// What a photon keeps of its ancestors' splits. It follows from its line, never from the schedule.
typedef struct {
    float discount;  // on the map's importance, after a leap (window.cl)
    uint line_bits;  // used so far
    uint nesting;    // the splits at which it was not the last copy
} Descent;

// The copies of one split that have not started yet, with their parent as it then was.
typedef struct __attribute__((aligned(16))) {
    ulong number;
    Random random;
    Line line;
    Descent descent;
    Vector offset, direction;
    float weight, time;
    int voxel;
    uint label, scatterings, source, pixel;
    uint copies;     // of the split
    uint next, end;  // those that wait here
#if FLUORESCENT
    uint first_row;
#endif
#if POLARISED
    Polarisation polarisation;
#endif
} Brood;

// What walks one photon at a time: a work-item, or one of its lanes. Each has a stack of broods.
typedef struct {
    Line line;    // of its photon
    uint broods;  // on its stack
    uint idle;    // it had nothing to do when the last launch ended
} Walker;
