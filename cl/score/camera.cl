// An image of the light that leaves the tissue.
//
// Model: a distant, telecentric camera that has every surface in focus. Light that leaves within the aperture
// goes to the pixel in front of its point of exit, unless tissue stands in its way. Neglects: perspective,
// blur and any effect of the camera on the light.

// Of `count` in a line, from a place in pixels from their middle.
FUNCTION uint pixel_at(float place, uint count) {
    return min((uint)fmax(fma(0.5F, (float)count, place), 0.0F), count - 1);
}

FUNCTION void count_in_image(const WorkItem* item, const Photon* p) {
    const World* world = item->world;
    const SceneParams* scene = &world->scene;
    const CameraParams* camera = &scene->camera;
    const Track* track = &p->track;
    if (inner(track->direction, camera->axis) < camera->least_cosine || track->time < scene->window_start) {
        return;
    }
    const Vector position = position_of(world, track);
    const Vector from_centre = difference(position, camera->centre);
    const float across = inner(from_centre, camera->across);
    const float down = inner(from_centre, camera->down);
    // The sides of a box that just fills the view lie on its border, and rounding must not let some of them
    // in.
    const float under_half = 0.499995F;
    if (!(fabs(across) < under_half * (float)camera->columns &&
          fabs(down) < under_half * (float)camera->rows) ||
        first_tissue(world, along(position, camera->clearance, track->direction), track->direction).label !=
            0) {
        return;
    }
    // A face along the axis often lies on a border of pixels. Its light goes to the one that has its tissue.
    const Vector within = along(from_centre, -camera->clearance * 0x1p-9F, track->direction);
    const uint column = pixel_at(inner(within, camera->across), camera->columns);
    const uint row = pixel_at(inner(within, camera->down), camera->rows);
    const uint pixels = camera->columns * camera->rows;
    const uint image = scene->gates * pixels;
    const uint pixel = bin_of(world, track->time, scene->gates_per_time, scene->gates) * pixels +
                       row * camera->columns + column;
    const Stokes stokes = stokes_about(track, normalised(camera->across));
    for (uint pattern = 0; pattern < patterns_of(world); ++pattern) {
        const uint counter = camera->counters + emitter_of(p, pattern) * (POLARISED ? 4 : 1) * image + pixel;
        const float weight = track->weight * pattern_factor(world, p, pattern);
        count_signed(item, p, counter, weight);
        if (POLARISED) {
            count_stokes(item, p, counter + image, image, weight, stokes);
        }
    }
}
