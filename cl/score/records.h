// Detectors, and what the later passes write about single photons.

typedef struct {
    Vector position;
    float radius_squared, inner_radius_squared;
    Vector across, up;  // rectangle: each half edge over its length squared
    Vector normal;
    uint rectangle;
    Vector axis;         // along which accepted light travels
    float least_cosine;  // to that axis; below -1 accepts all
} DetectorParams;

// score/camera.cl
typedef struct {
    Vector centre;
    Vector across, down;  // a pixel's edges, each over its length squared
    Vector axis;          // along which accepted light travels
    float least_cosine;   // to that axis
    float clearance;      // tissue nearer than this to where light leaves does not hide it
    uint columns, rows;
    uint counters;  // where the images start: [emitter][I, and with POLARISED Q, U, V][gate][row][column]
} CameraParams;

// A detected photon, as it left the tissue.
typedef struct {
    uint receiver, source, pixel;
    float launch_weight;  // what `weight` would be without absorption: after the specular loss, and with
                          // roulette and splits
    float weight, time;
    Vector position, direction;
} Hit;

// What a photon did in one voxel or one medium.
typedef struct {
    float path;
    uint scatterings;
    float momentum;  // the sum of 1 - cos(angle) over those events
} Visit;

// What a photon's record needs to know of its way so far.
typedef struct {
    Visit in_voxel;
    float momentum_rest;  // what rounding has kept out of in_voxel.momentum
    float launch_weight;
    uint label;       // of the last segment
    Visit in_medium;  // since the photon came into that label
} Diary;

// One point of a trajectory.
typedef struct {
    Vector position;
    float weight;
    uint source;
} Point;
