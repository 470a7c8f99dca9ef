// How much a unit of weight adds to the goal from where a photon is, compared with one at the source.
//
// Model: the adjoint fluence, which the host estimates by diffusion (src/guide/).
// Neglects: the photon's direction. An error here changes the noise, and never the mean.
// Reference: J. C. Wagner, D. E. Peplow and S. W. Mosher, Nucl. Sci. Eng. 176, 37 (2014).

FUNCTION uint map_coordinate(const MapParams* map, int axis, uint coordinate) {
    return (min(max(coordinate, map->first[axis]), map->last[axis]) - map->first[axis]) >> map->shift;
}

// Vector instructions can fetch words, but not bytes.
FUNCTION uint map_byte(const World* world, uint cell) {
    return LANES > 1 ? ((const GLOBAL uint*)world->importance)[cell / 4] >> cell % 4 * 8 & 0xff
                     : world->importance[cell];
}

FUNCTION float importance_of(const World* world, const Photon* p) {
    const MapParams* map = &world->scene.map;
    const Coordinates at = coordinates_of(&world->scene, p->track.voxel);
    const uint cell = map_coordinate(map, 0, at.x) + map_coordinate(map, 1, at.y) * map->stride_y +
                      map_coordinate(map, 2, at.z) * map->stride_z +
                      (SOURCES_APART ? p->place.source * map->slices * map->slice_cells : 0) +
                      (is_exciting(&p->track) ? map->exciting_cells : 0);
    if (!TIMED_MAP) {
        return as_float(as_uint(LEAST_IMPORTANCE) + (map_byte(world, cell) << IMPORTANCE_SHIFT));
    }
    const float place =
        fmin(fmax(p->track.time - map->start_time, 0.0F) * map->slices_per_time, (float)(map->slices - 1));
    const uint slice = min((uint)place, map->slices - 2);
    const float before = (float)map_byte(world, cell + slice * map->slice_cells);
    const float after = (float)map_byte(world, cell + (slice + 1) * map->slice_cells);
    const float steps = fma(place - (float)slice, after - before, before);
    return as_float(as_uint(LEAST_IMPORTANCE) + (uint)(steps * (float)(1 << IMPORTANCE_SHIFT)));
}

// What the photon is expected to add to the goal, in units of what a launched one is.
FUNCTION float worth_of(const World* world, const Photon* p) {
    return p->track.weight * fmax(importance_of(world, p) * p->descent.discount, LEAST_IMPORTANCE);
}
