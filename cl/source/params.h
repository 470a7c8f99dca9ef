#define SOURCE_CONSTANT(name, constant) constant,
enum { SOURCE_TYPES(SOURCE_CONSTANT) SOURCE_MIXED };  // the last: each source has its own

// What replaces the direction of a ray once its position is drawn.
enum { AIM_NONE, AIM_AT_FOCUS, AIM_FROM_FOCUS, AIM_ISOTROPIC, AIM_LAMBERTIAN, AIM_TABLE };

#define MOST_DRAWS (1 << 18)  // of rays for one photon, before it is given up as lost

// One source. The host fills in what its type uses from MCX's Param1 and Param2. Angles are in radians.
typedef struct {
    Vector position, direction;
    Vector across, up;      // unit vectors across the beam
    Vector edge_u, edge_v;  // of a line or a parallelogram; for `pencilarray`, the steps between its beams
    float weight;           // over the largest of the scene

    // cone, and the fan of a line
    float half_angle;
    float versine;          // 1 - cos(half_angle)
    uint uniform_in_angle;  // rather than in solid angle

    // The standard deviations of the direction: of zgaussian's polar angle, or of a slit's two slopes.
    float spread, spread_up;

    // gaussian, hyperboloid
    float waist;  // the radius at which the intensity is down to 1 / e^2
    float waist_distance, rayleigh_range;

    // disk, ring; and the outer one of a diffuser
    float outer_radius, inner_radius;
    float first_angle, last_angle;

    // pattern, pattern3d, pencilarray: the pixels or beams along the first two edges
    float columns, rows;

    // fourier, fourierx, fourierx2d. Frequencies are in turns over a whole edge, and phases in turns.
    float frequency_u, frequency_v;
    float phase, phase_v;
    float unmodulated;  // 1 - the depth of modulation

    uint aim;
    Vector focus;
    float focal_length;
    float aperture_sine;  // of a fibre's widest ray; 0 if it is no fibre
    uint type;

    // glow: where its voxels' bounds and then their indices start in `tables`, and the label that shines, or
    // 0
    uint glow_table, glow_voxels, glow_label;
} SourceParams;
