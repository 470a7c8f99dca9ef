// The buffers that every transport kernel takes after its SceneParams and LaunchParams: X(element, name). The
// kernels' parameters and the host's TransportBuffers follow from these lists. What a scene lacks is null.

// clang-format off
// Read only, and copied to each device.
#define SCENE_BUFFERS(X)                                                                             \
    X(Code, grid)                  /* two padded volumes (geometry/world.cl) */                      \
    X(Optics, media)               /* by label */                                                    \
    X(float, voxel_optics)         /* VOXEL_OPTICS numbers for each voxel, in bricks */              \
    X(uint, voxel_mix)             /* a voxel's other label, and above it its share of 32767 */      \
    X(Cut, cuts)                   /* by code (geometry/cut.h) */                                    \
    X(CutNode, nodes)                                                                                \
    X(uint, bin_cells)             /* with BINNED, the cell of each voxel and part */                \
    X(SourceParams, sources)                                                                         \
    X(DetectorParams, detectors)                                                                     \
    X(float, tables)               /* short lists, one after another (scene.h) */                    \
    X(uchar, importance)           /* the guide's map (guide/family.h) */                            \
    X(ulong, replay)               /* the numbers of the photons to replay */

// Written by the kernels.
#define OUTPUT_BUFFERS(X)                                                                            \
    X(Status, status)                                                                                \
    X(Photon, suspended)           /* those that the first pass leaves to its next launch */         \
    X(Entry, fixed_entry)          /* forms/fixed_ray.cl */                                          \
    X(Walker, walkers)             /* when guided; each has a stack */                               \
    X(Brood, broods)               /* those stacks: [depth][walker] */                               \
    X(uint, idle_walkers)          /* guide/sharing.cl */                                            \
    X(Word, volume)                /* the three tallies */                                           \
    X(Word, counters)                                                                                \
    X(Word, sensitivity)                                                                             \
    X(ulong, numbers)              /* of the photons that the first pass saw detected */             \
    X(Line, lines)                 /* and, when guided, which of their copies */                     \
    X(Hit, hits)                   /* by row of `numbers` */                                         \
    X(Visit, visits)               /* [row][medium] */                                               \
    X(Stokes, stokes)              /* with POLARISED, of each hit or point */                        \
    X(uint, point_offsets)         /* where each trajectory starts, or its length */                 \
    X(Point, points)               /* of trajectories */
// clang-format on

#define SCENE_PARAMETER(element, name) , const GLOBAL element* restrict name
#define OUTPUT_PARAMETER(element, name) , GLOBAL element* name
#define BUFFER_ARGUMENT(element, name) , name
