// A photon that has just crossed into another index, a zero voxel or the layer around the box.

FUNCTION int crossed_axis(const World* world, const Photon* p) {
    const int stride = (int)abs(p->step);
    return stride == 1 ? 0 : stride == world->scene.stride_y ? 1 : 2;
}

FUNCTION uint crossed_face(const World* world, const Photon* p) {
    return (uint)crossed_axis(world, p) + (p->step > 0 ? 3 : 0);
}

FUNCTION void reflect(Photon* p, int axis) {
    p->index -= p->step;
    p->offset = with_component(p->offset, axis, -component(p->offset, axis));
    p->direction = with_component(p->direction, axis, -component(p->direction, axis));
}

// The whole packet is reflected with Fresnel's probability, and otherwise refracted.
FUNCTION bool is_transmitted(Photon* p, int axis, float n_ahead) {
    if (n_ahead == p->optics.n) {
        return true;
    }
    const Interface step = fresnel(p->direction, axis, p->optics.n * reciprocal(n_ahead));
    if (uniform(&p->random) < step.reflectance) {
        return false;
    }
    p->direction = step.refracted;
    return true;
}

// True if the photon has left the tissue. Otherwise it walks on, reflected or in its new medium.
FUNCTION bool meet_boundary(Run* run, Photon* p) {
    const World* world = &run->world;
    const SceneParams* scene = &world->scene;
    const int axis = crossed_axis(world, p);
    const uint inner_rule = scene->fresnel ? FACE_FRESNEL : FACE_OPEN;
    uint label = label_of(world, p->index);
    uint rule = label < scene->labels ? inner_rule : scene->face_rules >> 2 * (label - scene->labels) & 3;
    if (rule == FACE_CYCLIC) {
        // The step now spans the box, so a reflection at the far side still comes back here.
        const int size = axis == 0 ? scene->size_x : axis == 1 ? scene->size_y : scene->size_z;
        const int beyond = p->index;
        p->index -= p->step * size;
        label = label_of(world, p->index);
        p->index = label == 0 ? beyond : p->index;
        p->step *= label == 0 ? 1 : 1 - size;
        rule = inner_rule;
    }
    const bool tissue = label != 0 && label < scene->labels;
    Optics ahead = {0.0F, 0.0F, 0.0F, scene->outside_n};
    if (tissue) {
        if (VOXEL_OPTICS) {
            locate(run, p);
        }
        label = drawn_label(world, p, label);
        ahead = optics_of(world, p, label);
    }
    if (rule == FACE_MIRROR || (rule == FACE_FRESNEL && !is_transmitted(p, axis, ahead.n))) {
        reflect(p, axis);
    } else if (tissue) {
        enter_medium(run, p, label, ahead);
    } else {
        return true;
    }
    p->code = 0;
    locate(run, p);
    p->state = WALKING;
    return false;
}
