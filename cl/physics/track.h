// A medium, in grid units.
typedef struct __attribute__((aligned(16))) {
    float mua;
    float median_free_path;  // ln 2 / mus: what a draw of -log2(u) is multiplied by
    float g;
    float n;
} Optics;

// What `tables` has of each medium's fluorophore (fluorophore.cl).
enum { FLUOROPHORE_MUA, FLUOROPHORE_EMISSION, FLUOROPHORE_LIFETIME, FLUOROPHORE_NUMBERS };

#define CLEAR_FREE_PATH 1e20F  // stands for mus = 0

// IDLE means that there is no photon. In the states after WALKING it waits for a service
// (transport/service.cl): outside the guide's window of weights, near a curved surface, at a surface, past
// the end of the time window, or having lost at roulette.
enum { IDLE, WALKING, OFF_WINDOW, NEAR_SURFACE, AT_BOUNDARY, EXPIRING, KILLED, STATES };

// The Stokes numbers Q, U and V, over I.
typedef struct {
    float q, u, v;
} Stokes;

// polarisation.cl
typedef struct {
    Stokes stokes;
    Vector axis;  // e1, across the direction: light with Q = 1 vibrates along it
} Polarisation;

// The light that an exciting photon has made so far, and the one point that stands for all of it
// (fluorescence.cl).
typedef struct {
    float weight;
    float threshold;  // of that weight, past which the point moves
    Random random;
    Vector offset;
    float time;
    int voxel;
    uint label;
} Emission;

// A photon packet as physics knows it. Its weight and time are brought up to date only as it leaves a voxel,
// since nothing inside one depends on them.
typedef struct {
    Optics optics;  // of the medium that it is in
    Random random;
    Vector offset;     // its position, from the centre of its voxel, in that voxel's edges
    Vector direction;  // of unit length
    float to_scatter;  // the distance left to its next scattering event
    float path;        // the distance travelled in this voxel so far
    float weight;      // on entering this voxel; at launch it is at most 1
    float time;        // on entering this voxel
    float absorbed;    // the weight that it has lost to absorption since its launch
    int voxel;         // an index into the padded grid (geometry/world.cl)
    int voxel_change;  // what the last crossing of a face added to that index
    uint code;         // its voxel's label, or a sign that it is far from any other (geometry/world.cl)
    uint label;        // of its medium
    uint state;
    uint scatterings;     // counted only with ISOTROPIC_LATER, and only up to that limit
    float path_rest;      // with DENSE_MEDIA, what rounding has kept out of `path`
    float absorbed_here;  // with MEDIUM_SUMS, since it came into its medium and the window opened
    Vector per_size;      // with UNEVEN, 1 over its voxel's edges
    // With CUTS, it walks freely while slope . offset + level is between -1 and 1 (geometry/band.cl).
    Vector band_slope;
    float band_level;
// The host's Track lacks these, and leaves room for them (engine/memory_plan.cpp).
#if POLARISED
    Polarisation polarisation;
#endif
#if FLUORESCENT
    Emission emission;
    uint first_row;  // in `media`, of its wavelength: 0 once it has been emitted
#endif
    uint part;  // the cell of its part of a cut voxel, or 0 if the voxel's own cell is its
} Track;
