// The constants for which the program is compiled: X(its macro here, its field in the host's Features). Code
// for a feature that is 0 is dropped. A scene's values are never among them, so that programs are reused.

// clang-format off
// These follow from the scene.
#define SCENE_FEATURES(X)                                                                            \
    X(SOURCE_TYPE, source_type)           /* one of source/types.h */                                \
    X(AIMED, aimed)                       /* a focus, an angle table or an aperture turns the rays */ \
    X(MANY_SOURCES, many_sources)         /* each photon draws its source */                         \
    X(SOURCES_APART, sources_apart)       /* and each source has its own results */                  \
    X(PATTERN_FACTORS, pattern_factors)   /* deposits are scaled by a factor of the pixel */         \
    X(REPLAY, replay)                     /* the photons are an earlier run's detected ones */       \
    X(FLAT, flat)                         /* the run is two-dimensional */                           \
    X(CYCLIC, cyclic)                     /* some faces of the box lead to the opposite one */       \
    X(CODE_BYTES, code_bytes)             /* of one entry of the grid */                             \
    X(VOXEL_OPTICS, voxel_optics)         /* the properties that each voxel has: 0, 2 or 4 */        \
    X(MIXED_LABELS, mixed_labels)         /* a voxel may hold two labels */                          \
    X(CUTS, cuts)                         /* true surfaces pass through some voxels */               \
    X(CUT_TREES, cut_trees)               /* some are curved, or meet within a voxel */              \
    X(UNEVEN, uneven)                     /* voxels are not cubes */                                 \
    X(DENSE_MEDIA, dense_media)           /* over 1,000 events in a voxel length */                  \
    X(PHASE_TABLE, phase_table)           /* a table replaces Henyey-Greenstein */                   \
    X(MEDIUM_PHASES, medium_phases)       /* some media have a phase function of their own */        \
    X(POLARISED, polarised)               /* photons carry a Stokes vector */                        \
    X(FLUORESCENT, fluorescent)           /* photons excite, and only what they emit is scored */    \
    X(CONCENTRATIONS, concentrations)     /* each voxel has its own amount of fluorophore */         \
    X(ISOTROPIC_LATER, isotropic_later)   /* scattering turns isotropic after some events */         \
    X(ROULETTE, roulette)                 /* faint photons play roulette */                          \
    X(GUIDED, guided)                     /* photons are split and culled by a map (guide/) */       \
    X(TIMED_MAP, timed_map)               /* that map changes with time */                           \
    X(VOLUME, volume)                     /* there is a volume tally */                              \
    X(LENGTH_SHEETS, length_sheets)       /* it also holds the path without attenuation */           \
    X(ABSORBED_SHEETS, absorbed_sheets)   /* and the weight absorbed */                              \
    X(COMPLEX_SHEETS, complex_sheets)     /* and the weighted length with its phase */               \
    X(BINNED, binned)                     /* its cells are those of bins, not of voxels */           \
    X(MEDIUM_SUMS, medium_sums)           /* counters take what each medium absorbs */               \
    X(DETECTS, detects)                   /* there are detectors or detecting faces */               \
    X(BUILT_DETECTORS, built_detectors)   /* some are rectangles, annuli or fibres */                \
    X(TIME_SQUARES, time_squares)         /* receivers sum the square of the time */                 \
    X(CORRELATION, correlation)           /* and the field correlation at some delays */             \
    X(RINGS, rings)                       /* reflectance is summed in rings */                       \
    X(CAMERA, camera)                     /* escaping light is summed in an image */                 \
    X(SENSITIVITIES, sensitivities)       /* there is a sensitivity pass */                          \
    X(TRAJECTORIES, trajectories)         /* there is a trace pass */

// These follow from the device and the build. Only NATIVE_MATH changes a result's bits.
#define DEVICE_FEATURES(X)                                                                           \
    X(NVIDIA, nvidia)                     /* the compiler takes PTX */                               \
    X(NATIVE_MATH, native_math)           /* approximate arithmetic is allowed */                    \
    X(LOCKSTEP, lockstep)                 /* work-items share instructions, as on a GPU */           \
    X(LONG_WORDS, long_words)             /* tallies have 64-bit words */                            \
    X(WIDE_INDEX, wide_index)             /* a tally has over 2^32 words */                          \
    X(SHEETS, sheets)                     /* a deposit must work out its sheet */                    \
    X(HOTSPOT, hotspot)                   /* forms/hotspot.cl */                                     \
    X(BRICKS, bricks)                     /* forms/bricks.cl */                                      \
    X(GATHERED, gathered)                 /* forms/gather.cl: deposits made together, or 0 */        \
    X(CACHE_HINTS, cache_hints)           /* those tell the cache what to keep */                    \
    X(INTERLEAVED, interleaved)           /* forms/interleaving.cl */                                \
    X(FIXED_RAY, fixed_ray)               /* forms/fixed_ray.cl */                                   \
    X(LANES, lanes)                       /* forms/lanes.cl: photons that a work-item walks */       \
    X(ONE_PASS, one_pass)                 /* forms/one_pass.cl */                                    \
    X(CHECKS, checks)                     /* transport/checks.cl */
// clang-format on
