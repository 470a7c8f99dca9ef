#include "guide/spots.hpp"

#include <algorithm>

#include "guide/cell_media.hpp"
#include "kernel/host_physics.hpp"
#include "kernel/light.hpp"
#include "scene/camera.hpp"
#include "scene/probes.hpp"
#include "scene/surface.hpp"

namespace mcsim::guide {
namespace {

/// Follows a ray for `depth` transport free paths. One that leaves first gives the point where it does, since
/// it may be seen there.
Spot first_turn(const Scene& scene, const kernel::World& world, float table_g, const kernel::Ray& ray,
                kernel::Entry entry, double depth) {
    const Volume& volume = *scene.volume;
    const Vec3 direction{ray.direction.x, ray.direction.y, ray.direction.z};
    for (double absorbed = 0;;) {
        const VoxelOptics optics = diffuse_optics(scene, volume.index(entry.x, entry.y, entry.z), table_g);
        const double transport = scene.grid.per_voxel(optics.mus * (1.0 - optics.g));
        const Vec3 start = position_of(world, entry);
        entry.distance = 0;
        kernel::step_to_next_voxel(&entry, kernel::heading_at(&world, &entry, ray.direction));
        const bool turns = transport * entry.distance > depth;
        const double path = turns ? depth / transport : entry.distance;
        absorbed += scene.grid.per_voxel(optics.mua) * path;
        depth -= transport * path;
        if (turns || volume.label_at(entry.x, entry.y, entry.z) == 0) {
            return {start + direction * path,
                    ray.weight * kernel::decay(static_cast<float>(std::min(absorbed, 30.0)))};
        }
    }
}

/// At most so many spots stand for a large region or face.
constexpr std::size_t most_spots = 1 << 15;

/// Keeps an even sample of however many spots are added.
class Sample {
public:
    void add(const Vec3& position) {
        // A hash of the count, since every n-th voxel may be all in one plane.
        const std::uint64_t draw = kernel::mix_bits(++seen_);
        if (spots_.size() < most_spots) {
            spots_.push_back({position});
        } else if (draw % seen_ < most_spots) {
            spots_[draw % seen_] = {position};
        }
    }

    Spots take() {
        for (Spot& spot : spots_) {
            spot.weight = static_cast<double>(seen_) / static_cast<double>(spots_.size());
        }
        return std::move(spots_);
    }

private:
    Spots spots_;
    std::uint64_t seen_ = 0;
};

Vec3 inside_of(const SurfaceFace& face) {
    return face.centre + product(face.inward, face.voxel_size) * 0.25;
}

Spots detector_spots(const Scene& scene, const Detector& detector) {
    Sample sample;
    any_surface_face(scene, detector.position, reach_of(detector), [&](const SurfaceFace& face) {
        if (touches(detector, face)) {
            sample.add(inside_of(face));
        }
        return false;
    });
    return sample.take();
}

/// Calls `visit` for the faces through which light leaves towards one side of the box, within `reach` of a
/// point.
template <class Visit>
void for_faces_towards(const Scene& scene, int side, const Vec3& point, const Vec3& reach,
                       const Visit& visit) {
    any_surface_face(scene, point, reach, [&](const SurfaceFace& face) {
        if (face.inward[side % 3] * (side < 3 ? 1 : -1) > 0.5) {
            visit(face);
        }
        return false;
    });
}

Spots detecting_face_spots(const Scene& scene) {
    Sample sample;
    for (int side = 0; side < 6; ++side) {
        Vec3 reach = scene.extent();
        const Vec3 corner = side < 3 ? Vec3{} : reach;
        reach[side % 3] = 0;
        if (scene.boundaries.detecting[side]) {
            for_faces_towards(scene, side, corner, reach, [&](const SurfaceFace& face) {
                if (face.on_box) {
                    sample.add(inside_of(face));
                }
            });
        }
    }
    return sample.take();
}

std::vector<Spots> ring_spots(const Scene& scene) {
    const BeamAxis beam = beam_axis(scene, scene.active_sources().front());
    const double radius = scene.rings.count * scene.rings.width;
    Vec3 reach{radius, radius, radius};
    reach[beam.axis] = scene.extent()[beam.axis] + std::abs(beam.entry[beam.axis]);
    std::vector<Sample> bands(std::min(scene.rings.count, 64U));
    for_faces_towards(scene, beam.near_face(), beam.entry, reach, [&](const SurfaceFace& face) {
        Vec3 radial = face.centre - beam.entry;
        radial[beam.axis] = 0;
        if (const double share = norm(radial) / radius; share < 1) {
            bands[static_cast<std::size_t>(share * static_cast<double>(bands.size()))].add(inside_of(face));
        }
    });
    std::vector<Spots> spots;
    std::ranges::transform(bands, std::back_inserter(spots), &Sample::take);
    return spots;
}

/// The faces in the camera's view through which light can leave within its aperture. That includes those
/// which it sees edge-on, unless they are on the border of the view.
Spots camera_spots(const Scene& scene) {
    const Camera& camera = scene.camera;
    const Vec3 right = camera_right(scene);
    Sample sample;
    any_surface_face(scene, {}, scene.extent(), [&](const SurfaceFace& face) {
        const Vec3 offset = face.centre - camera.position;
        const double facing = dot(face.inward, camera.direction);
        const double margin = std::ranges::max(face.voxel_size) * (facing > 0.1 ? 1 : -0.01);
        if (facing > -camera.numerical_aperture / scene.media[0].n &&
            2 * std::abs(dot(offset, right)) < camera.width + margin &&
            2 * std::abs(dot(offset, camera.up)) < camera.height + margin) {
            sample.add(inside_of(face));
        }
        return false;
    });
    return sample.take();
}

Vec3 centre_of(const Scene& scene, std::size_t voxel) {
    return scene.grid.position(to_vec3(scene.volume->coordinates(voxel)) + Vec3{0.5, 0.5, 0.5});
}

Spots region_spots(const Scene& scene, const Subject& region) {
    const Volume& volume = *scene.volume;
    Sample sample;
    for (std::size_t voxel = 0; voxel < volume.voxels(); ++voxel) {
        if (region.has_voxel(volume, voxel)) {
            sample.add(centre_of(scene, voxel));
        }
    }
    return sample.take();
}

}  // namespace

Emission emission_of(const Scene& scene) {
    constexpr std::size_t rays = 4096;
    const float table_g = table_cosine(scene);
    const KernelLight light = kernel_light(scene);
    const kernel::SceneParams& params = light.params;
    const kernel::World world = kernel::world_of(scene, light);
    Emission emission{std::vector<Spots>(params.sources > 1 && params.emitters > 1 ? params.sources : 1),
                      INFINITY};
    for (std::size_t map = 0; map < emission.by_map.size(); ++map) {
        Spots& spots = emission.by_map[map];
        kernel::Random random = kernel::random_stream(kernel::mix_bits(1), map);
        for (kernel::uint draw = 0; spots.size() < rays && draw < MOST_DRAWS + rays; ++draw) {
            const kernel::uint source = emission.by_map.size() > 1 ? map : draw % params.sources;
            const kernel::Ray ray = kernel::draw_ray(&world, params.source_type, source, &random);
            const kernel::Entry entry =
                ray.weight > 0 ? kernel::find_entry(&world, ray.position, ray.direction) : kernel::Entry{};
            if (entry.label != 0) {
                spots.push_back(first_turn(scene, world, table_g, ray, entry,
                                           kernel::exponential2(kernel::random_bits(&random)) * LN2));
                emission.time = std::min<double>(emission.time, entry.distance * params.void_clock);
            }
        }
        for (Spot& spot : spots) {
            spot.weight /= static_cast<double>(spots.size());
        }
    }
    emission.time = std::isfinite(emission.time) ? emission.time : 0;
    return emission;
}

Targets targets_of(const Scene& scene, const Subject& goal) {
    using enum Subject::Kind;
    Targets targets;
    for (const std::size_t receiver : goal.lit_receivers(scene)) {
        targets.named.push_back(receiver < scene.detectors.size()
                                    ? detector_spots(scene, scene.detectors[receiver])
                                    : detecting_face_spots(scene));
    }
    if (goal.kind == label || goal.kind == box) {
        targets.named.push_back(region_spots(scene, goal));
    }
    for (std::size_t i = 0; goal.kind == probes && i < scene.probes.size(); ++i) {
        Sample sample;
        for (const ProbedVoxel& probed : probed_voxels(scene, scene.probes[i])) {
            sample.add(centre_of(scene, probed.voxel));
        }
        targets.named.push_back(sample.take());
    }
    if (goal.kind == camera) {
        targets.named.push_back(camera_spots(scene));
    }
    if (scene.rings.count > 0 && goal.numbers.empty()) {
        targets.rings = ring_spots(scene);
    }
    return targets;
}

}  // namespace mcsim::guide
