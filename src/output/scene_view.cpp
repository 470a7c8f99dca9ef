#include "output/scene_view.hpp"

#include <algorithm>
#include <numbers>

#include "base/text.hpp"
#include "kernel/light.hpp"

namespace mcsim {
namespace {

/// In fractional indices. A slice along a true surface would show nothing, so this is up to half a voxel in.
Vec3 point_inside(const Scene& scene, const BeamAxis& beam, const Vec3& direction) {
    if (!beam.hits) {
        const Vec3 place = scene.grid.indices(beam.entry);
        return Vec3{std::floor(place[0]), std::floor(place[1]), std::floor(place[2])} + Vec3{0.5, 0.5, 0.5};
    }
    const Volume& volume = *scene.volume;
    const std::array voxel = volume.coordinates(beam.voxel);
    for (int halvings = 1; volume.cuts && halvings < 10; ++halvings) {
        const double depth = std::ldexp(scene.grid.voxel_size(voxel)[beam.axis], -halvings);
        const Vec3 point = scene.grid.indices(beam.entry + direction * depth);
        if (volume.label_at_point(point) != 0) {
            return point;
        }
    }
    return to_vec3(voxel) + Vec3{0.5, 0.5, 0.5};
}

/// A point beyond the tally's box, or else the volume, goes to the middle of the nearest slice.
Vec3 within_tally(const Scene& scene, Vec3 point) {
    const Binning box = scene.bins ? scene.bins->binning : Binning{.end = scene.volume->size};
    for (int axis = 0; axis < 3; ++axis) {
        if (point[axis] < box.first[axis] || point[axis] >= box.end[axis]) {
            point[axis] = std::clamp(point[axis], box.first[axis] + 0.5, box.end[axis] - 0.5);
        }
    }
    return point;
}

std::vector<Vec3> parallelogram(const Vec3& corner, const Vec3& u, const Vec3& v) {
    return {corner, corner + u, corner + u + v, corner + v};
}

std::vector<Vec3> circle(const Vec3& centre, const Vec3& normal, double radius) {
    constexpr int corners = 48;
    const Vec3 u = unit(cross(normal, std::abs(normal[0]) < 0.5 ? Vec3{1, 0, 0} : Vec3{0, 1, 0})) * radius;
    const Vec3 v = cross(normal, u);
    std::vector<Vec3> points;
    for (int corner = 0; corner < corners; ++corner) {
        const double angle = 2 * std::numbers::pi * corner / corners;
        points.push_back(centre + u * std::cos(angle) + v * std::sin(angle));
    }
    return points;
}

std::vector<Vec3> source_outline(SourceType type, const Source& source) {
    using enum SourceType;
    const Vec3 edge = xyz(source.param1);
    switch (type) {
        case gaussian:
        case hyperboloid:
        case disk:
        case ring:
            return circle(source.position, source.direction, source.param1[0]);
        case planar:
        case pattern:
        case fourier:
        case pencilarray:
            return parallelogram(source.position, edge, xyz(source.param2));
        case fourierx:
        case fourierx2d:
            return parallelogram(source.position, edge,
                                 cross(source.direction, unit(edge)) * source.param1[3]);
        case pattern3d: {
            // A skew loop along six of the box's edges looks like the box from every axis.
            const auto corner = [&](int x, int y, int z) {
                return source.position + Vec3{x * edge[0], y * edge[1], z * edge[2]};
            };
            return {corner(0, 0, 0), corner(1, 0, 0), corner(1, 1, 0),
                    corner(1, 1, 1), corner(0, 1, 1), corner(0, 0, 1)};
        }
        case line:
        case slit:
        case diffuser:
            return {source.position, source.position + edge};
        default:
            return {};
    }
}

Marker source_marker(SourceType type, const Source& source, std::size_t number) {
    const bool beam = type != SourceType::isotropic && type != SourceType::arcsine && !is_undirected(type) &&
                      !std::isnan(source.focal_length);
    Marker marker{
        true, number, source.position, beam ? source.direction : Vec3{}, 0, source_outline(type, source)};
    for (const Vec3& corner : marker.outline) {
        marker.centre = marker.centre + (corner - source.position) * (1.0 / marker.outline.size());
    }
    return marker;
}

Marker detector_marker(const Detector& detector, std::size_t number) {
    if (detector.shape == Detector::Shape::disk) {
        return {false, number, detector.position, {}, detector.radius, {}};
    }
    const Vec3 corner = detector.position - (detector.edge_u + detector.edge_v) * 0.5;
    return {false, number, detector.position, {}, 0, parallelogram(corner, detector.edge_u, detector.edge_v)};
}

}  // namespace

SceneView view_of(const Scene& scene) {
    SceneView view;
    const std::vector<Source> sources = scene.active_sources();
    const BeamAxis beam = beam_axis(scene, sources.at(0));
    view.axes = view_axes(scene, beam);
    view.focus = within_tally(scene, point_inside(scene, beam, sources[0].direction));
    const auto [x, y, z] = frame_order(scene.grid);
    const int flat = scene.volume->flat_axis();
    for (const Plane plane : {Plane{x, z, y}, Plane{y, z, x}, Plane{x, y, z}}) {
        if (flat < 0 || flat == plane.normal) {
            view.planes.push_back(plane);
        }
    }
    for (std::size_t i = 0; i < scene.detectors.size(); ++i) {
        view.markers.push_back(detector_marker(scene.detectors[i], i + 1));
    }
    for (std::size_t i = 0; i < sources.size(); ++i) {
        view.markers.push_back(source_marker(scene.light.type_of(sources[i]), sources[i],
                                             i + std::max(scene.light.selection, 1)));
    }
    return view;
}

std::optional<std::size_t> tally_index(const Scene& scene, std::size_t voxel) {
    if (!scene.bins) {
        return voxel;
    }
    const std::array at = scene.volume->coordinates(voxel);
    for (int axis = 0; axis < 3; ++axis) {
        if (at[axis] < scene.bins->binning.first[axis] || at[axis] >= scene.bins->binning.end[axis]) {
            return std::nullopt;
        }
    }
    return scene.bins->bin_of(scene.grid, at);
}

bool is_partly_tallied(const Scene& scene) {
    return scene.bins && (scene.bins->are_rings() || scene.bins->binning.first != Binning().first ||
                          scene.bins->binning.end != scene.volume->size);
}

std::string medium_name(const Scene& scene, std::size_t label) {
    const std::string& name = scene.media.at(label).name;
    return name.empty() ? concat("medium ", label) : name;
}

}  // namespace mcsim
