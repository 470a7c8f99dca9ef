// The whole program, and its transport kernels: one for each pass. A file uses only those above it here.
//
// The physics is in physics/, and transport/walk.cl shows how it is put together. Nothing in forms/ changes a
// result. The build pastes these files in, so that a driver's own cache cannot miss an edit.

// clang-format off
#include "cl/shared.h"

#include "cl/math/compiler.cl"
#include "cl/math/registers.cl"
#include "cl/math/arithmetic.cl"
#include "cl/math/random.cl"

#include "cl/geometry/world.cl"
#include "cl/geometry/voxel.cl"
#include "cl/geometry/surface.cl"
#include "cl/geometry/cut.cl"
#include "cl/geometry/band.cl"
#include "cl/geometry/motion.cl"
#include "cl/geometry/entry.cl"

#include "cl/physics/phase.cl"
#include "cl/physics/phase_table.cl"
#include "cl/physics/polarisation.cl"
#include "cl/physics/fluorophore.cl"
#include "cl/physics/scattering.cl"
#include "cl/physics/absorption.cl"
#include "cl/physics/modulation.cl"
#include "cl/physics/fresnel.cl"
#include "cl/physics/roulette.cl"
#include "cl/physics/clock.cl"
#include "cl/physics/fluorescence.cl"
#include "cl/geometry/properties.cl"
#include "cl/source/source.cl"

#include "cl/tally/words.cl"
#include "cl/tally/fixed_point.cl"
#include "cl/forms/bricks.cl"
#include "cl/forms/interleaving.cl"
#include "cl/forms/hotspot.cl"
#include "cl/tally/drain.cl"
#include "cl/transport/work_item.cl"
#include "cl/tally/place.cl"
#include "cl/score/emitters.cl"
#include "cl/forms/gather.cl"
#include "cl/forms/pooling.cl"
#include "cl/forms/one_pass.cl"
#include "cl/forms/fixed_ray.cl"

#include "cl/score/detectors.cl"
#include "cl/score/camera.cl"
#include "cl/score/tally.cl"
#include "cl/score/visits.cl"
#include "cl/score/detail.cl"
#include "cl/score/sensitivity.cl"
#include "cl/score/trace.cl"
#include "cl/score/events.cl"

#include "cl/guide/importance.cl"
#include "cl/guide/family.cl"
#include "cl/guide/window.cl"
#include "cl/guide/sharing.cl"

#include "cl/transport/walk.cl"
#include "cl/transport/boundary.cl"
#include "cl/transport/tickets.cl"
#include "cl/transport/launch.cl"
#include "cl/transport/checks.cl"
#include "cl/transport/service.cl"
#include "cl/transport/loop.cl"
#include "cl/forms/lanes.cl"
// clang-format on

FUNCTION void run_first_pass(WorkItem* item, GLOBAL Photon* suspended) {
    // The launch before may have filled the list of detected photons. This one then does nothing.
    if (DETECTS && atomic_or(&item->status->listed, 0U) > item->launch->hit_limit) {
        item->budget = 0;
    }
#if LANES > 1
    const bool unfinished = resume_lanes(item, suspended + item->id * (LANES + 1));
#else
    const bool unfinished = resume_transport(item, suspended + item->id);
#endif
    if (unfinished) {
        atomic_inc(&item->status->suspended);
    }
}

// clang-format off
#define TRANSPORT_KERNEL(name, which_pass, GROUP)                                                        \
    KERNEL_BODY void name##_body(const SceneParams* scene, const LaunchParams* launch, size_t id,        \
                                 __local Addition* gathered, __local SharedDeposit* pools,               \
                                 __local uint* hotspot                                                   \
                                 SCENE_BUFFERS(SCENE_PARAMETER) OUTPUT_BUFFERS(OUTPUT_PARAMETER)) {      \
        World world = {*scene SCENE_BUFFERS(BUFFER_ARGUMENT)};                                           \
        hold_for_walk(&world);                                                                           \
        const Scores scores = {                                                                          \
            .volume = {HELD_POINTER(GLOBAL Word, volume), (Index)launch->volume.words_per_plane, status},\
            .counters = {counters, (Index)launch->counters.words_per_plane, status},                     \
            .sensitivity = {sensitivity, (Index)launch->sensitivity.words_per_plane, status},            \
            .numbers = numbers, .hits = hits, .visits = visits, .stokes = stokes,                        \
            .point_offsets = point_offsets, .points = points};                                           \
        const Families families = {walkers, broods, idle_walkers, lines, launch->walkers, id};           \
        WorkItem item = {.pass = which_pass, .id = id, .world = &world, .launch = launch,                \
                         .status = status, .budget = launch->budget, .fixed_entry = fixed_entry,         \
                         .scores = scores, .families = families,                                         \
                         .staging = {.hotspot = hotspot, .defers = GATHERS, .gathered = gathered,        \
                                     .pools = pools}};                                                   \
        if (which_pass == PASS_TALLY) {                                                                  \
            run_first_pass(&item, suspended);                                                            \
        } else {                                                                                         \
            Photon p = {{{0.0F}}};                                                                       \
            transport(&item, &p);                                                                        \
        }                                                                                                \
    }                                                                                                    \
    __kernel GROUP void name(const SceneParams scene, const LaunchParams launch                          \
                             SCENE_BUFFERS(SCENE_PARAMETER) OUTPUT_BUFFERS(OUTPUT_PARAMETER)) {          \
        __local Addition gathered[GATHERS ? GATHERING_ITEMS * GATHER_ROW : 1];                           \
        __local SharedDeposit pools[INTERLEAVED ? GATHER_GROUP * POOLED_STEPS : 1];                      \
        __local uint hotspot[HOTSPOT && which_pass == PASS_TALLY ? BLOCK_CELLS : 1];                     \
        name##_body(&scene, &launch, get_global_id(0), gathered, pools, hotspot                          \
                    SCENE_BUFFERS(BUFFER_ARGUMENT) OUTPUT_BUFFERS(BUFFER_ARGUMENT));                     \
    }
// clang-format on

// With NVIDIA set, the host's limit on registers makes the group fit, and the attribute would cost 2 %.
#if HOTSPOT && !NVIDIA
TRANSPORT_KERNEL(tally_photons, PASS_TALLY,
                 __attribute__((reqd_work_group_size(HOTSPOT_GROUP(BRICKS), 1, 1))))
#else
TRANSPORT_KERNEL(tally_photons, PASS_TALLY, KERNEL_GROUP)
#endif
#if DETECTS && !ONE_PASS
TRANSPORT_KERNEL(detail_photons, PASS_DETAIL, KERNEL_GROUP)
#endif
#if SENSITIVITIES
TRANSPORT_KERNEL(sense_photons, PASS_SENSITIVITY, KERNEL_GROUP)
#endif
#if TRAJECTORIES
TRANSPORT_KERNEL(trace_photons, PASS_TRACE, KERNEL_GROUP)
#endif
