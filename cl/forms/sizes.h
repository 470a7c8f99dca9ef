// The sizes that the host must know to set up the forms of this folder.

#define GATHER_GROUP 128  // the most work-items in a group that gathers or pools deposits
#define POOLED_STEPS 3  // a warp's pool has room for the deposits of so many (pooling.cl)
#define INTERLEAVED_CELLS(patterns) ((patterns) == 2 ? 2 : ((patterns) + 3) / 4 * 4)  // of each voxel
#define MOST_LANES 32     // one for each bit of a word (lanes.cl)

// The block of voxels around the source (hotspot.cl). It lacks its last row, so that with a driver's own few
// bytes it fits in 48 KB.
#define HOTSPOT_WIDTH 32
#define HOTSPOT_DEPTH 12
#define HOTSPOT_CELLS (HOTSPOT_WIDTH * HOTSPOT_WIDTH * HOTSPOT_DEPTH - HOTSPOT_WIDTH)
#define HOTSPOT_GROUP 1024  // the work-items that share one
// In a longer volume, ten bits of a packed place could wrap around into the hotspot.
#define HOTSPOT_LONGEST_SIDE (1024 - HOTSPOT_WIDTH - 2)
#define HOTSPOT_STEP_ACROSS 1U
#define HOTSPOT_STEP_ALONG (1U << 10)
#define HOTSPOT_STEP_UP (1U << 21)
