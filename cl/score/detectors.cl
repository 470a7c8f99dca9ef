// Who receives the light that leaves the tissue.
//
// Model: a detector takes every photon that leaves within its sphere, shell or rectangle, and within its
// aperture if it has one. Where two overlap the first takes it. All detecting faces together are one more
// receiver, which comes before any detector on such a face. Neglects: any effect of the detector on the light
// that it does not take.

// How a photon left the tissue. Its track is then just outside.
typedef struct {
    uint face;      // that it crossed, or the nearest to a true surface's normal
    bool from_box;  // it left the volume, rather than entering label 0
} Exit;

#define NO_RECEIVER (~0U)

FUNCTION bool accepts(const GLOBAL DetectorParams* detector, Vector position, Vector direction) {
    const Vector from_centre = difference(position, detector->position);
    if (BUILT_DETECTORS && inner(direction, detector->axis) < detector->least_cosine) {
        return false;
    }
    if (BUILT_DETECTORS && detector->rectangle) {
        const float depth = inner(from_centre, detector->normal);
        return fabs(inner(from_centre, detector->across)) < 1.0F &&
               fabs(inner(from_centre, detector->up)) < 1.0F && depth * depth < detector->radius_squared;
    }
    const float squared = inner(from_centre, from_centre);
    return squared < detector->radius_squared &&
           (!BUILT_DETECTORS || squared >= detector->inner_radius_squared);
}

FUNCTION Vector position_of(const World* world, const Track* track) {
    return grid_position(world, track->voxel, track->offset);
}

// Most light leaves far from every detector. The filter has a bit set for each voxel that one reaches into.
// Voxels share its bits, so it may also pass some others.
FUNCTION bool may_touch_detector(const World* world, uint voxel) {
    return (as_uint(world->tables[world->scene.detector_filter + voxel / 32 % FILTER_WORDS]) >> voxel % 32 &
            1) != 0;
}

// Light that leaves before the time window opens is not received.
FUNCTION uint find_receiver(const World* world, const Track* track, Exit exit) {
    const SceneParams* scene = &world->scene;
    if (!DETECTS || track->time < scene->window_start) {
        return NO_RECEIVER;
    }
    if (exit.from_box && (scene->detecting_faces >> exit.face & 1) != 0) {
        return scene->detectors;
    }
    if (!may_touch_detector(world, track->voxel)) {
        return NO_RECEIVER;
    }
    const Vector position = position_of(world, track);
    for (uint detector = 0; detector < scene->detectors; ++detector) {
        if (accepts(world->detectors + detector, position, track->direction)) {
            return detector;
        }
    }
    return NO_RECEIVER;
}
