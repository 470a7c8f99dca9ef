// The sources: each draws a ray, which a focal length, an angle table or an aperture may then aim.
//
// Model: rays with MCX's distributions of position, direction and weight (docs/input.md).
// Neglects: diffraction, except that `hyperboloid` has the envelope of a focused Gaussian beam.

typedef struct {
    Vector position, direction;
    float weight;
    uint source, pixel;
} Ray;

FUNCTION Vector at_polar_angle(Vector axis, Angle polar, Random* random) {
    return turned(axis, polar, angle_of_bits(random_bits(random)));
}

// Uniform in projected solid angle, out to the angle whose sine is given.
FUNCTION Angle lambertian(float widest_sine, Random* random) {
    const float sine = widest_sine * root(uniform(random));
    const Angle polar = {root(fma(-sine, sine, 1.0F)), sine};
    return polar;
}

FUNCTION Vector across_beam(const GLOBAL SourceParams* s, Vector from, float x, float y) {
    return along(along(from, x, s->across), y, s->up);
}

FUNCTION Angle point_source_angle(uint type, const GLOBAL SourceParams* s, Random* random) {
    if (type == SOURCE_ISOTROPIC) {
        return angle_of_cosine(uniform_signed(random));
    }
    const float u = uniform(random);
    if (type == SOURCE_ARCSINE) {
        return angle_of_turns(0.5F * u);
    }
    if (type == SOURCE_ZGAUSSIAN) {
        return angle_of_radians(s->spread * normal_radius(random) * fma(-2.0F, u, 1.0F));
    }
    if (s->uniform_in_angle) {
        return angle_of_radians(s->half_angle * u);
    }
    const float drop = u * s->versine;  // 1 - cos(theta)
    const Angle polar = {1.0F - drop, root(drop * (2.0F - drop))};
    return polar;
}

FUNCTION void draw_round_beam(uint type, const GLOBAL SourceParams* s, Random* random, Ray* ray) {
    if (type == SOURCE_DISK || type == SOURCE_RING) {
        const float hole = s->inner_radius * s->inner_radius;
        const float r = root(fma(uniform(random), fma(s->outer_radius, s->outer_radius, -hole), hole));
        const Angle phi =
            angle_of_radians(fma(uniform(random), s->last_angle - s->first_angle, s->first_angle));
        ray->position = across_beam(s, s->position, r * phi.cosine, r * phi.sine);
        return;
    }
    const float r = 0.5F * s->waist * normal_radius(random);
    const Angle phi = angle_of_bits(random_bits(random));
    const float x = r * phi.cosine;
    const float y = r * phi.sine;
    if (type == SOURCE_GAUSSIAN) {
        ray->position = across_beam(s, s->position, x, y);
        return;
    }
    // Straight rays that rule the hyperboloids of a focused Gaussian beam.
    const float twist = -s->waist_distance * reciprocal(s->rayleigh_range);
    ray->position = across_beam(s, s->position, fma(-twist, y, x), fma(twist, x, y));
    ray->direction = normalised(across_beam(s, scaled(s->direction, s->rayleigh_range), -y, x));
}

FUNCTION void draw_line(uint type, const GLOBAL SourceParams* s, Random* random, Ray* ray) {
    ray->position = along(s->position, uniform(random), s->edge_u);
    if (type == SOURCE_LINE) {
        const Angle phi = angle_of_radians(s->half_angle * uniform_signed(random));
        ray->direction = along(scaled(s->across, phi.cosine), phi.sine, s->up);
    } else if (s->spread > 0.0F || s->spread_up > 0.0F) {
        const float r = normal_radius(random);
        const Angle phi = angle_of_bits(random_bits(random));
        ray->direction =
            normalised(across_beam(s, s->direction, s->spread * r * phi.cosine, s->spread_up * r * phi.sine));
    }
}

// Short of 1, so that rounding keeps a ray within its pixel.
FUNCTION float place_in_pixel(Random* random, uint pixel) {
    return fma(uniform(random), 0.9999F, (float)pixel);
}

// The pixel is drawn from a list of the lit ones.
FUNCTION void draw_pattern(const World* world, uint type, const GLOBAL SourceParams* s, Random* random,
                           Ray* ray) {
    ray->pixel =
        as_uint(world->tables[world->scene.lit_pixels + uniform_below(random, world->scene.lit_count)]);
    ray->weight *= world->tables[world->scene.pixel_weights + ray->pixel];
    const uint columns = (uint)s->columns;
    const uint rows = (uint)s->rows;
    const float x = place_in_pixel(random, ray->pixel % columns);
    const float y = place_in_pixel(random, ray->pixel / columns % rows);
    if (type == SOURCE_PATTERN) {
        ray->position = along(along(s->position, x * reciprocal(s->columns), s->edge_u),
                              y * reciprocal(s->rows), s->edge_v);
    } else {
        ray->position =
            along(s->position, 1.0F, vector(x, y, place_in_pixel(random, ray->pixel / columns / rows)));
    }
}

FUNCTION void draw_parallelogram(uint type, const GLOBAL SourceParams* s, Random* random, Ray* ray) {
    const float u =
        type == SOURCE_PENCILARRAY ? (float)uniform_below(random, (uint)s->columns) : uniform(random);
    const float v =
        type == SOURCE_PENCILARRAY ? (float)uniform_below(random, (uint)s->rows) : uniform(random);
    ray->position = along(along(s->position, u, s->edge_u), v, s->edge_v);
    if (type == SOURCE_FOURIER || type == SOURCE_FOURIERX) {
        const float turns = fma(s->frequency_u, u, fma(s->frequency_v, v, s->phase));
        const float wave = (1.0F - s->unmodulated) * angle_of_turns(turns).cosine;
        ray->weight *= fma(0.5F, wave, 0.5F);
    } else if (type == SOURCE_FOURIERX2D) {
        const float wave = angle_of_turns(fma(s->frequency_u, u, s->phase)).sine *
                           angle_of_turns(fma(s->frequency_v, v, s->phase_v)).sine;
        ray->weight *= fma(0.5F, wave, 0.5F);
    }
}

// Without a radius its axis shines evenly in all directions. With one its surface is Lambertian.
FUNCTION void draw_diffuser(const GLOBAL SourceParams* s, Random* random, Ray* ray) {
    ray->position = along(s->position, uniform(random), s->edge_u);
    if (s->outer_radius > 0.0F) {
        const Angle phi = angle_of_bits(random_bits(random));
        const Vector normal = along(scaled(s->across, phi.cosine), phi.sine, s->up);
        ray->position = along(ray->position, s->outer_radius, normal);
        ray->direction = at_polar_angle(normal, lambertian(1.0F, random), random);
    } else {
        ray->direction = at_polar_angle(s->direction, angle_of_cosine(uniform_signed(random)), random);
    }
}

FUNCTION float offset_in_voxel(Random* random) {
    return 0.49995F * uniform_signed(random);
}

// A voxel is drawn in proportion to its light, and shines evenly in all directions. In a cut voxel, a point
// that is not in the shining tissue is drawn again.
FUNCTION void draw_glow(const World* world, const GLOBAL SourceParams* s, Random* random, Ray* ray) {
    const GLOBAL float* bounds = world->tables + s->glow_table;
    const uint voxel = as_uint(
        bounds[s->glow_voxels + place_among(bounds, 0, s->glow_voxels - 1, random_bits(random) >> 1)]);
    const uint row = voxel / (uint)world->scene.size_x;
    const int x = (int)(voxel % (uint)world->scene.size_x);
    const int y = (int)(row % (uint)world->scene.size_y);
    const int z = (int)(row / (uint)world->scene.size_y);
    Vector offset;
    offset.x = offset_in_voxel(random);
    offset.y = offset_in_voxel(random);
    offset.z = offset_in_voxel(random);
    ray->position = vector(place_in_slice(world, 0, x, offset.x), place_in_slice(world, 1, y, offset.y),
                           place_in_slice(world, 2, z, offset.z));
    ray->direction = at_polar_angle(s->direction, angle_of_cosine(uniform_signed(random)), random);
    const uint code = label_at(world, x, y, z);
    if (is_cut(&world->scene, code)) {
        const uint label = label_in(region_at(world, cut_of(world, code), offset, ray->direction).content);
        ray->weight = label != 0 && (label == s->glow_label || s->glow_label == 0) ? ray->weight : 0.0F;
    }
}

// Changes the ray of a pencil beam into one of this type.
FUNCTION void draw_shape(const World* world, uint type, const GLOBAL SourceParams* s, Random* random,
                         Ray* ray) {
    switch (type) {
        case SOURCE_ISOTROPIC:
        case SOURCE_CONE:
        case SOURCE_ARCSINE:
        case SOURCE_ZGAUSSIAN:
            ray->direction = at_polar_angle(s->direction, point_source_angle(type, s, random), random);
            break;
        case SOURCE_GAUSSIAN:
        case SOURCE_HYPERBOLOID:
        case SOURCE_DISK:
        case SOURCE_RING:
            draw_round_beam(type, s, random, ray);
            break;
        case SOURCE_PATTERN:
        case SOURCE_PATTERN3D:
            draw_pattern(world, type, s, random, ray);
            break;
        case SOURCE_PLANAR:
        case SOURCE_FOURIER:
        case SOURCE_FOURIERX:
        case SOURCE_FOURIERX2D:
        case SOURCE_PENCILARRAY:
            draw_parallelogram(type, s, random, ray);
            break;
        case SOURCE_LINE:
        case SOURCE_SLIT:
            draw_line(type, s, random, ray);
            break;
        case SOURCE_DIFFUSER:
            draw_diffuser(s, random, ray);
            break;
        case SOURCE_GLOW:
            draw_glow(world, s, random, ray);
            break;
        default:
            break;
    }
}

// With an angle table the focal length is a mode: above 0 the entries are picked, not interpolated, and
// outside [0, 1.5) the angle is from the ray as drawn, not from the source's direction.
FUNCTION Vector aimed_by_table(const World* world, const GLOBAL SourceParams* s, Vector drawn,
                               Random* random) {
    const GLOBAL float* table = world->tables + world->scene.angle_table;
    const float half_turns = s->focal_length > 0.0F
                                 ? table[uniform_below(random, world->scene.angles)]
                                 : interpolated(random_bits(random), table, world->scene.angles);
    const Vector axis = s->focal_length >= 0.0F && s->focal_length < 1.5F ? s->direction : drawn;
    return at_polar_angle(axis, angle_of_turns(0.5F * half_turns), random);
}

FUNCTION void aim(const World* world, const GLOBAL SourceParams* s, Random* random, Ray* ray) {
    if (s->aim == AIM_AT_FOCUS) {
        ray->direction = normalised(difference(s->focus, ray->position));
    } else if (s->aim == AIM_FROM_FOCUS) {
        ray->direction = normalised(difference(ray->position, s->focus));
    } else if (s->aim == AIM_ISOTROPIC) {
        ray->direction = at_polar_angle(s->direction, angle_of_cosine(uniform_signed(random)), random);
    } else if (s->aim == AIM_LAMBERTIAN) {
        ray->direction = at_polar_angle(s->direction, lambertian(1.0F, random), random);
    } else if (s->aim == AIM_TABLE) {
        ray->direction = aimed_by_table(world, s, ray->direction, random);
    }
    if (s->aperture_sine > 0.0F) {
        ray->direction = at_polar_angle(ray->direction, lambertian(s->aperture_sine, random), random);
    }
}

FUNCTION Ray draw_ray(const World* world, uint type, uint source, Random* random) {
    const GLOBAL SourceParams* s = world->sources + source;
    Ray ray = {s->position, s->direction, s->weight, source, 0};
    draw_shape(world, type == SOURCE_MIXED ? s->type : type, s, random, &ray);
    if (AIMED) {
        aim(world, s, random, &ray);
    }
    if (FLAT && world->scene.flat_axis >= 0) {
        ray.position = with_component(ray.position, world->scene.flat_axis,
                                      place_in_slice(world, world->scene.flat_axis, 0, 0.0F));
        ray.direction = normalised(with_component(ray.direction, world->scene.flat_axis, 0.0F));
    }
    if ((AIMED || FLAT) && inner(ray.direction, ray.direction) < 0.5F) {
        ray.weight = 0.0F;  // a ray with no direction is drawn again
    }
    ray.weight = flushed(ray.weight);
    // A ray along a face belongs to the voxel above it, so -0 must become 0.
    ray.direction = vector(ray.direction.x + 0.0F, ray.direction.y + 0.0F, ray.direction.z + 0.0F);
    return ray;
}
