// A ray's straight flight from its source to the first tissue. Nothing scatters, absorbs or
// refracts it on the way.

// Narrows [entry->distance, *leaves] to where the ray is within 0 <= coordinate < size.
FUNCTION void clip_to_axis(float position, float direction, float size, int axis, Entry* entry,
                           float* leaves) {
    const bool inside = position >= 0.0F && position < size;
    if (fabs(direction) < 1e-20F) {
        *leaves = inside ? *leaves : -1.0F;
        return;
    }
    const float low = -position * reciprocal(direction);
    const float high = (size - position) * reciprocal(direction);
    if (!inside && fmin(low, high) >= entry->distance) {
        entry->distance = fmin(low, high);
        entry->axis = axis;
    }
    *leaves = fmin(*leaves, fmax(low, high));
}

// The slice that holds a position, or the nearest of the `count` that there are.
FUNCTION int slice_of(const World* world, int axis, int count, float position, float* offset) {
    if (!is_uneven(world)) {
        const float corner = fmin(fmax(floor(position), 0.0F), (float)(count - 1));
        *offset = fmin(fmax(position - corner, 0.0F), 1.0F) - 0.5F;
        return (int)corner;
    }
    int slice = 0;
    for (int end = count; end - slice > 1;) {
        const int middle = (slice + end) / 2;
        const bool beyond = position >= slice_start(world, axis, middle);
        slice = beyond ? middle : slice;
        end = beyond ? end : middle;
    }
    const float share = (position - slice_start(world, axis, slice)) * per_thickness(world, axis, slice);
    *offset = fmin(fmax(share, 0.0F), 1.0F) - 0.5F;
    return slice;
}

FUNCTION float box_length(const World* world, int axis, int count) {
    return is_uneven(world) ? slice_start(world, axis, count) : (float)count;
}

FUNCTION bool reach_box(const World* world, Vector position, Vector direction, Entry* entry) {
    const SceneParams* scene = &world->scene;
    const Vector size = vector(box_length(world, 0, scene->size_x), box_length(world, 1, scene->size_y),
                               box_length(world, 2, scene->size_z));
    if (!(position.x >= 0.0F && position.y >= 0.0F && position.z >= 0.0F && position.x < size.x &&
          position.y < size.y && position.z < size.z)) {
        float leaves = 1e30F;
        clip_to_axis(position.x, direction.x, size.x, 0, entry, &leaves);
        clip_to_axis(position.y, direction.y, size.y, 1, entry, &leaves);
        clip_to_axis(position.z, direction.z, size.z, 2, entry, &leaves);
        if (entry->distance >= leaves) {
            return false;
        }
        position = along(position, entry->distance, direction);
    }
    entry->x = slice_of(world, 0, scene->size_x, position.x, &entry->offset.x);
    entry->y = slice_of(world, 1, scene->size_y, position.y, &entry->offset.y);
    entry->z = slice_of(world, 2, scene->size_z, position.z, &entry->offset.z);
    return true;
}

FUNCTION void leap(Entry* entry, float distance, Vector direction) {
    const Vector moved = along(entry->offset, distance, direction);
    const Vector whole = vector(floor(moved.x + 0.5F), floor(moved.y + 0.5F), floor(moved.z + 0.5F));
    entry->x += (int)whole.x;
    entry->y += (int)whole.y;
    entry->z += (int)whole.z;
    entry->offset = difference(moved, whole);
    entry->distance += distance;
}

FUNCTION Vector heading_at(const World* world, const Entry* entry, Vector direction) {
    return product(direction, per_size_at(world, entry->x, entry->y, entry->z));
}

FUNCTION void step_to_next_voxel(Entry* entry, Vector heading) {
    const Crossing crossing = next_crossing(entry->offset, heading);
    entry->x += signed_step(heading, crossing, 1, 0, 0);
    entry->y += signed_step(heading, crossing, 0, 1, 0);
    entry->z += signed_step(heading, crossing, 0, 0, 1);
    entry->offset = offset_beyond(entry->offset, heading, crossing);
    entry->distance += crossing.distance;
    entry->axis = axis_of(crossing);
}

// Takes a ray to the first tissue in a cut voxel and gives its label, or leaves it as it is and gives 0.
FUNCTION uint enter_cut(const World* world, uint code, Entry* entry, Vector direction) {
    const Vector heading = heading_at(world, entry, direction);
    const Vector unit = normalised(heading);
    const float limit = next_crossing(entry->offset, unit).distance;
    const Change change = first_change(world, cut_of(world, code), entry->offset, unit, 0, limit);
    if (change.distance > limit) {
        return 0;
    }
    const Region region = change.region;
    const bool from_outside = change.distance > 0.0F || entry->axis >= 0;
    if (region.depth < JUST_CROSSED) {
        entry->offset = just_beyond(along(entry->offset, change.distance + PROBE, unit), region);
        entry->distance += change.distance * reciprocal(inner(heading, unit));
    }
    if (from_outside && region.depth < fmax(JUST_CROSSED, world->scene.widest_gap)) {
        entry->oblique = true;
        entry->normal =
            oblique_surface(region.normal, per_size_at(world, entry->x, entry->y, entry->z)).normal;
        entry->axis = (int)face_towards(entry->normal) % 3;
    }
    return label_in(region.content);
}

FUNCTION Entry no_entry(void) {
    const Entry entry = {0, 0, 0, {0.0F, 0.0F, 0.0F}, 0.0F, -1, 0, false, {0.0F, 0.0F, 0.0F}};
    return entry;
}

// However far it is.
FUNCTION Entry first_tissue(const World* world, Vector position, Vector direction) {
    Entry entry = no_entry();
    if (!reach_box(world, position, direction, &entry)) {
        return entry;
    }
    for (;;) {
        entry.label = label_at(world, entry.x, entry.y, entry.z);
        if (is_cut(&world->scene, entry.label)) {
            entry.label = enter_cut(world, entry.label, &entry, direction);
        }
        if (entry.label != 0) {
            break;
        }
        // A flight crosses at most its length x (|dx| + |dy| + |dz|) faces, plus one for each axis it moves
        // on.
        const int axes = (direction.x != 0.0F) + (direction.y != 0.0F) + (direction.z != 0.0F);
        int spare = 0;
        while (!is_uneven(world) && (spare = clearance_at(world, entry.x, entry.y, entry.z) - axes) > 0) {
            const float faces_per_length = fabs(direction.x) + fabs(direction.y) + fabs(direction.z);
            leap(&entry, (float)spare * reciprocal(faces_per_length), direction);
        }
        step_to_next_voxel(&entry, heading_at(world, &entry, direction));
    }
    entry.label = entry.label < world->scene.labels ? entry.label : 0;
    return entry;
}

// Of a source's ray, whose flight may have a limit.
FUNCTION Entry find_entry(const World* world, Vector position, Vector direction) {
    Entry entry = first_tissue(world, position, direction);
    entry.label = entry.distance > world->scene.longest_void_path ? 0 : entry.label;
    return entry;
}

// The surface by which a ray from outside came in.
FUNCTION Surface entry_surface(const Entry* entry) {
    const Surface oblique = {entry->normal, OBLIQUE};
    return entry->oblique ? oblique : axis_surface(entry->axis);
}
