// The weight window, which keeps every photon about as valuable to the goal as a launched one.
//
// Model: a photon whose worth, weight x importance, is below the window plays roulette, and one above it is
// split. Both leave the expected weight as it was. The window is looked at on entering a voxel. Neglects:
// nothing on average. Reference: T. E. Booth and J. S. Hendricks, Nucl. Technol. Fusion 5, 90 (1984).

#define WINDOW_LOW 0.5F
#define WINDOW_HIGH 2.0F

// However low the map, a photon survives one game this often. A hole in the map then costs little.
#define LEAST_SURVIVAL 0.25F

FUNCTION bool is_within_window(float worth) {
    return (int)(worth >= WINDOW_LOW) & (int)(worth <= WINDOW_HIGH);
}

// A greater rise of worth between two games is a way that the map did not foresee, as along a clear channel.
// To follow the map would make a huge family of one rare photon, so its line is let off the rest.
#define LONGEST_LEAP 64.0F

// The map knows nothing of directions, so it would misjudge a beam. It holds for a photon that has lived
// for 1.5 transport free paths of its medium, and has `scattered` in the last voxel. Where mua is over a
// tenth of mus, straight flights carry much of the deep light, and are played too.
FUNCTION bool map_holds_for(const SceneParams* scene, const Track* track, bool scattered) {
    const Optics optics = track->optics;
    const float g = PHASE_TABLE && !scatters_isotropically(scene, track) ? scene->map.table_g : optics.g;
    const bool diffuse =
        (track->time - scene->map.start_time) * (1.0F - g) > 1.5F / LN2 * optics.n * optics.median_free_path;
    return (int)diffuse & ((int)scattered | (int)(optics.mua * optics.median_free_path > LN2 / 10));
}

// Leaves the game to a service. A boundary may yet come first, so the photon also keeps a note of it.
FUNCTION void look_at_window(const World* world, Photon* p, bool scattered) {
    if (GUIDED) {
        p->off_window = (int)map_holds_for(&world->scene, &p->track, scattered) &
                        (int)!is_within_window(worth_of(world, p));
        p->track.state = p->off_window ? OFF_WINDOW : p->track.state;
    }
}

FUNCTION void play_window(WorkItem* item, Photon* p) {
    Track* track = &p->track;
    const float worth = worth_of(item->world, p);
    p->off_window = false;
    track->state = track->state == OFF_WINDOW ? WALKING : track->state;
    if (worth < WINDOW_LOW) {
        const float survival = fmax(worth, LEAST_SURVIVAL);
        if (uniform(&track->random) < survival) {
            on_boost(item, p, reciprocal(survival));
            track->weight *= reciprocal(survival);
        } else {
            track->state = KILLED;
        }
    } else if (worth > WINDOW_HIGH) {
        if (worth > LONGEST_LEAP) {
            p->descent.discount *= LONGEST_LEAP * reciprocal(worth);
        }
        const uint copies = (uint)fmin(worth + 0.5F, (float)MOST_COPIES);
        if (may_split(&p->descent, copies)) {
            split(item, p, copies);
        }
    }
}
