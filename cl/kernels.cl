// The transport kernels: one for each pass.

FUNCTION void run_pass(Run* run, GLOBAL Photon* suspended) {
    if (run->pass != PASS_TALLY) {
        Photon p = {{0.0F, 0.0F, 0.0F, 0.0F}};
        transport(run, &p);
        return;
    }
    if (DETECTS && atomic_or(&run->status->hits, 0U) > run->launch.hit_limit) {
        run->budget = 0;
    }
#if LANES > 1
    const bool unfinished = resume_lanes(run, suspended + get_global_id(0) * (LANES + 1));
#else
    const bool unfinished = resume_transport(run, suspended + get_global_id(0));
#endif
    if (unfinished) {
        atomic_inc(&run->status->suspended);
    }
}

// Every kernel takes the same arguments; a buffer that the scene does not need is null.
#define TRANSPORT_KERNEL(name, which_pass, GROUP)                                                     \
    __kernel GROUP void name(                                                                         \
        const SceneParams scene, const LaunchParams launch, const GLOBAL CODE* restrict grid,         \
        const GLOBAL Optics* restrict media, const GLOBAL float* restrict voxel_optics,               \
        const GLOBAL uint* restrict voxel_mix, const GLOBAL SourceParams* restrict sources,           \
        const GLOBAL DetectorParams* restrict detectors, const GLOBAL float* restrict tables,         \
        const GLOBAL ulong* restrict replay, GLOBAL Status* status, GLOBAL Photon* suspended,         \
        GLOBAL Word* volume, GLOBAL Word* counters, GLOBAL Word* sensitivity, GLOBAL ulong* numbers,  \
        GLOBAL Hit* hits, GLOBAL Visit* visits, GLOBAL uint* point_offsets, GLOBAL Point* points) {   \
        __local Addition notes[GATHERS ? GATHER_GROUP * GATHER_ROW : 1];                              \
        __local uint box[SOURCE_BOX && which_pass == PASS_TALLY ? BOX_CELLS : 1];                     \
        Run run = {which_pass,                                                                        \
                   {scene, grid, media, voxel_optics, voxel_mix, sources, detectors, tables, replay}, \
                   launch,                                                                            \
                   status,                                                                            \
                   {volume, (Index)launch.volume.plane, status},                                      \
                   {counters, (Index)launch.counters.plane, status},                                  \
                   {sensitivity, (Index)launch.sensitivity.plane, status},                            \
                   numbers,                                                                           \
                   hits,                                                                              \
                   visits,                                                                            \
                   point_offsets,                                                                     \
                   points,                                                                            \
                   launch.budget,                                                                     \
                   box,                                                                               \
                   0,                                                                                 \
                   GATHERS,                                                                           \
                   notes};                                                                            \
        run_pass(&run, suspended);                                                                    \
    }

// With NVIDIA set, the host's limit on registers makes the group fit, and the attribute would cost 2 %.
#if SOURCE_BOX && !NVIDIA
TRANSPORT_KERNEL(tally_photons, PASS_TALLY, __attribute__((reqd_work_group_size(BOX_GROUP, 1, 1))))
#else
TRANSPORT_KERNEL(tally_photons, PASS_TALLY, KERNEL_GROUP)
#endif
#if DETECTS
TRANSPORT_KERNEL(detail_photons, PASS_DETAIL, KERNEL_GROUP)
#endif
#if SENSITIVITIES
TRANSPORT_KERNEL(sense_photons, PASS_SENSITIVITY, KERNEL_GROUP)
#endif
#if TRAJECTORIES
TRANSPORT_KERNEL(trace_photons, PASS_TRACE, KERNEL_GROUP)
#endif
