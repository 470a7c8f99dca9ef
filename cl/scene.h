// The box is the volume's outline. Its faces are numbered x-, y-, z-, x+, y+, z+, and each has one rule.
enum { FACE_OPEN, FACE_FRESNEL, FACE_MIRROR, FACE_CYCLIC };

#define FILTER_WORDS 2048  // score/detectors.cl

// The numbers that describe a scene. Its arrays are in arguments.h.
typedef struct {
    ulong seed;  // after mix_bits

    // The grid (geometry/world.cl)
    ulong per_stride_y, per_stride_z;  // 2^64 over the stride, rounded up
    int size_x, size_y, size_z;        // of the volume, without padding
    int stride_y, stride_z;            // of the padded grid
    uint grid_cells;                   // of the padded grid, rounded up to whole tiles
    uint brick_cells;                  // the same in bricks
    uint cells_per_sheet;              // those and the parts of cut voxels, or else the cells of the bins
    int brick_stride_y, brick_stride_z;
    int flat_axis;         // the axis that a two-dimensional run lacks, or -1
    uint slice_tables[3];  // with UNEVEN, in `tables`: the start and 1 / thickness of each padded slice

    // The hotspot (forms/hotspot.cl)
    uint hotspot_steps[3];    // of a packed place, along x, y and z
    uint hotspot_origin[2];   // the first voxel of a large one and of a small one, as a packed place
    uint hotspot_voxel[2];    // and in the padded grid
    uint hotspot_strides[3];  // of that grid: across, up and along the beam

    // Media and surfaces
    float voxel_g, voxel_n;  // where all voxels with their own mua and mus share these
    uint labels;             // the rows of the media table
    uint first_interior;     // the least code of a voxel that is clear of other media: labels + 7 + cuts
    float widest_gap;        // between the planes of neighbouring cuts, that counts as none
    uint split_entry;        // light meets a cut's plane from outside as any boundary, as in MCX's svmc
    float outside_n;
    uint fresnel;           // whether light is reflected where n changes inside the box
    uint specular;          // whether it is where it first enters
    uint face_rules;        // two bits a face
    uint detecting_faces;   // one bit a face
    uint isotropic_after;   // so many scattering events
    float roulette_weight;  // at most 1

    // The time window, and the gates into which it is cut
    float window_start, gates_per_time, time_limit;
    uint gates;

    // The light
    uint source_type, sources, patterns, emitters;
    uint per_patterns;        // 2^32 over `patterns`, rounded up (forms/pooling.cl)
    float void_clock;         // the time for each length flown on the way to the tissue
    float longest_void_path;  // a ray that has flown further has missed

    // Where each list starts in `tables`, and its length. Whole numbers are stored there as their bits.
    uint lit_pixels, lit_count;
    uint pixel_weights, pixel_factors, angle_table, angles, phase_table, phases, frequency_table, frequencies;
    uint delay_table, delays;  // in s, and then for each column of visits 2 k^2 Db in 1/s
    uint label_columns,
        column_labels;  // each label's column among a record's visits, and each column's label

    // Receivers and rings (score/detectors.cl)
    uint detector_filter;  // in `tables`: FILTER_WORDS of them
    uint detectors, receivers, path_columns, curve_bins;
    float bins_per_time;
    Vector ring_centre;
    uint rings, ring_face;
    float rings_per_length, ring_least_cosine;

    // Where each kind of counter starts, and how many there are in all
    uint emitter_counters, ring_counters, receiver_counters, receiver_stride, medium_counters, counters;

    Moment first_moment, second_moment;  // what the sensitivity pass sums

    MapParams map;  // of a guided run

    // Where more lists start in `tables`. The first two have entries for each row of `media`.
    uint medium_phases;   // physics/phase_table.cl
    uint fluorophores;    // physics/fluorophore.cl
    uint concentrations;  // by voxel of the padded grid

    Stokes launch_stokes;
    uint emission_counter;
    CameraParams camera;
} SceneParams;
