// Moving a track through the grid. These functions are all that the walk knows of the voxels' shape.

// A position in the volume, whose first corner is (0, 0, 0).
FUNCTION Vector grid_position(const World* world, int voxel, Vector offset) {
    const Coordinates at = coordinates_of(&world->scene, voxel);
    return vector(place_in_slice(world, 0, (int)at.x - 1, offset.x),
                  place_in_slice(world, 1, (int)at.y - 1, offset.y),
                  place_in_slice(world, 2, (int)at.z - 1, offset.z));
}

// After the track has moved to another voxel.
FUNCTION void measure_voxel(const World* world, Track* track) {
    if (UNEVEN) {
        const Coordinates at = coordinates_of(&world->scene, track->voxel);
        // A CPU's idle lanes take a step too, which may be out of the grid.
        const uint z = min(at.z, (uint)world->scene.size_z + 1);
        track->per_size = per_size_at(world, (int)at.x - 1, (int)at.y - 1, (int)z - 1);
    }
}

// Whether the next scattering event comes before the next crossing.
FUNCTION bool will_scatter(const Track* track) {
    const Vector scatterer = along(track->offset, track->to_scatter, heading_of(track));
    return (int)within_voxel(scatterer) & (int)(!CUTS || fabs(place_in_band(track, scatterer)) <= 1.0F);
}

FUNCTION void reach_scatterer(Track* track) {
    track->offset = along(track->offset, track->to_scatter, heading_of(track));
    track->path = grown(track->path, track->to_scatter, &track->path_rest);
}

// Of a face, or of the track's band.
FUNCTION Crossing crossing_ahead(const Track* track) {
    Crossing crossing = next_crossing(track->offset, heading_of(track));
    if (CUTS) {
        const float distance = distance_to_band(track, heading_of(track));
        crossing.within = distance < crossing.distance;
        crossing.distance = fmin(distance, crossing.distance);
    }
    return crossing;
}

// Moves onto the face or plane ahead. The offset is then from the centre of the voxel beyond, but `voxel` is
// still the one behind, so that the path in it can be scored. Adding `voxel_change` to it completes the
// crossing.
FUNCTION Crossing reach_face(const SceneParams* scene, Track* track) {
    const Crossing crossing = crossing_ahead(track);
    track->voxel_change = signed_step(track->direction, crossing, 1, scene->stride_y, scene->stride_z);
    track->path += crossing.distance;
    track->offset = offset_beyond(track->offset, heading_of(track), crossing);
    track->to_scatter = fabs(track->to_scatter - crossing.distance);
    return crossing;
}

// The surface of the last crossing. Few crossings need one, so it is not kept but worked out from the change
// of index.
FUNCTION Surface crossed_surface(const SceneParams* scene, const Track* track) {
    const int stride = (int)abs(track->voxel_change);
    return axis_surface(stride == 1 ? 0 : stride == scene->stride_y ? 1 : 2);
}

// The same, numbered as the faces of the box are.
FUNCTION uint crossed_face(const SceneParams* scene, const Track* track) {
    return (uint)crossed_surface(scene, track).axis + (track->voxel_change > 0 ? 3 : 0);
}

// Takes the last crossing back, as a mirror does.
FUNCTION void reflect(const World* world, Track* track, Surface surface) {
    track->voxel -= track->voxel_change;
    track->offset = mirrored(track->offset, surface);
    track->direction = mirrored(track->direction, surface);
    measure_voxel(world, track);
}

// The same at a surface within the voxel. `back` takes the track to its own side again.
FUNCTION void reflect_within(Track* track, Surface surface, Vector back) {
    track->offset = into_voxel(along(track->offset, 1.0F, back));
    track->direction = mirrored(track->direction, surface);
}

// Takes a track that has crossed a cyclic face to the opposite side of the box, and gives the label there. If
// that is 0 it stays where it is, to escape. Its change of index then spans the box, so a reflection still
// undoes it.
FUNCTION uint wrap_around(const World* world, Track* track, int axis) {
    const SceneParams* scene = &world->scene;
    const int size = axis == 0 ? scene->size_x : axis == 1 ? scene->size_y : scene->size_z;
    const int opposite = track->voxel - track->voxel_change * size;
    const uint label = label_of(world, opposite);
    track->voxel = label == 0 ? track->voxel : opposite;
    track->voxel_change *= label == 0 ? 1 : 1 - size;
    measure_voxel(world, track);
    return label;
}
