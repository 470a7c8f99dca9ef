// The sizes that the host must know to set up the forms of this folder.

#define GATHER_GROUP 128  // the most work-items in a group that gathers or pools deposits
#define POOLED_STEPS 4    // a warp's pool has room for the deposits of so many (pooling.cl)
#define INTERLEAVED_CELLS(patterns) ((patterns) == 2 ? 2 : ((patterns) + 3) / 4 * 4)  // of each voxel
#define MOST_LANES 32  // one for each bit of a word (lanes.cl)

// The block of voxels around the source (hotspot.cl), and the work-items that share one. Both are small with
// bricks, since gathering needs the local memory too. A large one lacks its last row, so that with a driver's
// own few bytes it fits in 48 KB.
#define HOTSPOT_WIDTH(small) ((small) ? 16 : 32)
#define HOTSPOT_DEPTH(small) ((small) ? 8 : 12)
#define HOTSPOT_CELLS(small) ((small) ? 16 * 16 * 8 : 32 * 32 * 12 - 32)
#define HOTSPOT_GROUP(small) ((small) ? 256 : 1024)
// In a longer volume, ten bits of a packed place could wrap around into the hotspot.
#define HOTSPOT_LONGEST_SIDE (1024 - HOTSPOT_WIDTH(false) - 2)
#define HOTSPOT_STEP_ACROSS 1U
#define HOTSPOT_STEP_ALONG (1U << 10)
#define HOTSPOT_STEP_UP (1U << 21)
