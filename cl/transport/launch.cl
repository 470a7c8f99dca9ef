// The start of a photon: from its source to the tissue.

// Draws rays until one reaches the tissue, so that a wide beam wastes no photons; the weight of those that
// miss is still counted. The entry's label is 0 if none arrived.
FUNCTION Entry draw_arriving_ray(WorkItem* item, Photon* p, Ray* ray) {
    const World* world = item->world;
    Entry entry = no_entry();
    float missed = 0.0F;
    const uint alike = FIXED_RAY ? MOST_DRAWS : 1;  // the draws that each one stands for
    for (uint draws = 1; entry.label == 0 && draws <= MOST_DRAWS / alike; ++draws) {
        const uint source = MANY_SOURCES ? uniform_below(&p->track.random, world->scene.sources) : 0;
        *ray = draw_ray(world, SOURCE_TYPE, source, &p->track.random);
        if (ray->weight > 0.0F) {
            entry = entry_of(item, ray);
            missed += entry.label == 0 ? ray->weight : 0.0F;
        }
        // Many misses take as long as a service.
        item->budget -= draws % 64 == 0 && item->budget > 0 ? 1 : 0;
    }
    if (missed > 0.0F) {
        on_loss(item, p, COUNT_MISSED, missed * (float)alike);
    }
    return entry;
}

// For a track that has just been given its voxel.
FUNCTION void start_track(const World* world, Track* track) {
    track->path = track->path_rest = 0.0F;
    track->absorbed = track->absorbed_here = 0.0F;
    track->scatterings = 0;
    track->code = 0;
    measure_voxel(world, track);
}

// Starts the next photon of the ticket. The work-item stays idle if it is lost.
FUNCTION void launch_photon(WorkItem* item, Photon* p) {
    const World* world = item->world;
    Track* track = &p->track;
    track->random = next_on_ticket(item, &p->ticket);
    Ray ray;
    const Entry entry = draw_arriving_ray(item, p, &ray);
    if (entry.label == 0) {
        on_loss(item, p, COUNT_LOST, 1.0F);
        // The last photon's track then takes no registers while the rays are drawn.
        const Track none = {{0.0F}};
        *track = none;
        return;
    }
    track->voxel = grid_index(world, entry.x, entry.y, entry.z);
    track->offset = entry.offset;
    track->direction = ray.direction;
    track->weight = ray.weight;
    track->time = entry.distance * world->scene.void_clock;
    start_track(world, track);
    start_exciting(&world->scene, track);
    polarise(track, world->scene.launch_stokes);
    start_place(item, p, &ray);
    if (GUIDED) {
        start_family(item, p);
    }
    track->label = drawn_label(world, track, entry.label);
    track->optics = optics_of(world, p, track->label);
    const float outside_n = outside_index(world, track);
    const bool as_boundary = CUTS && world->scene.split_entry && entry.oblique;
    if (world->scene.specular && !as_boundary && entry.axis >= 0 && track->optics.n != outside_n) {
        const float reflected = enter_specularly(track, entry_surface(&entry), outside_n);
        on_loss(item, p, COUNT_SPECULAR, reflected);
    }
    on_launch(item, p);
    if (as_boundary && world->scene.fresnel &&
        !is_transmitted_from(track, entry_surface(&entry), outside_n, track->optics.n)) {
        on_end(item, p, COUNT_VOID + face_towards(scaled(entry.normal, -1.0F)));
        return;
    }
    draw_first_distance(track);
    resume_walking(world, track);
}

// For an exciting photon that has ended: starts the light that it made, or leaves the work-item idle.
FUNCTION void launch_emission(WorkItem* item, Photon* p) {
    const World* world = item->world;
    Track* track = &p->track;
    track->state = IDLE;
    if (become_emission(world, track)) {
        start_track(world, track);
        p->off_window = false;
        find_place(item, p);
        track->optics = optics_of(world, p, track->label);
        on_emission(item, p);
        draw_first_distance(track);
        resume_walking(world, track);
    }
}
