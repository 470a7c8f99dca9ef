// An image of the light that leaves the tissue.
//
// Model: a distant, telecentric camera that has every surface in focus. Light that leaves within the aperture
// goes to the pixel in front of its point of exit, unless tissue stands in its way. Neglects: perspective,
// blur and any effect of the camera on the light.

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
    const float column = fma(0.5F, (float)camera->columns, inner(from_centre, camera->across));
    const float row = fma(0.5F, (float)camera->rows, inner(from_centre, camera->down));
    if (!(column >= 0.0F && column < (float)camera->columns && row >= 0.0F && row < (float)camera->rows) ||
        find_entry(world, along(position, camera->clearance, track->direction), track->direction).label !=
            0) {
        return;
    }
    const uint pixels = camera->columns * camera->rows;
    const uint image = scene->gates * pixels;
    const uint pixel = bin_of(world, track->time, scene->gates_per_time, scene->gates) * pixels +
                       (uint)row * camera->columns + (uint)column;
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
