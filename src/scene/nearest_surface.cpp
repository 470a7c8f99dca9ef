// The point of the tissue's surface that is nearest to another: on a face, or where two or three meet.

#include <algorithm>

#include "scene/surface.hpp"

namespace mcsim {
namespace {

/// A curved surface is a staircase, whose faces average to its normal. A face of the box is truly flat.
Vec3 smoothed_normal(const Scene& scene, const SurfaceFace& nearest, const Vec3& position) {
    const double radius = 5 * std::ranges::max(nearest.voxel_size);
    Vec3 sum{};
    any_surface_face(scene, position, {radius, radius, radius}, [&](const SurfaceFace& face) {
        if (!nearest.on_box && !face.on_box && dot(face.inward, nearest.inward) >= 0) {
            const double area = 1 / std::abs(dot(face.inward, face.voxel_size));  // over a voxel's volume
            sum = sum + face.inward * area * std::max(radius - norm(face.centre - position), 0.0);
        }
        return false;
    });
    return norm(sum) > 0 ? unit(sum) : nearest.inward;
}

bool is_tissue(const Scene& scene, const Vec3& point) {
    return scene.volume->label_at_point(scene.grid.indices(point)) != 0;
}

/// A point of a face may lie where another surface hides it, or on a gap between two planes.
bool is_exposed(const Scene& scene, const SurfaceFace& face, Vec3 place) {
    place = place + (face.centre - place) * side_step;
    const Vec3 inward = face.inward_at(place);
    return !scene.volume->cuts ||
           (is_tissue(scene, place + inward * (side_step * std::ranges::min(face.voxel_size))) &&
            !is_tissue(scene, place - inward * (1e-3 * std::ranges::max(face.voxel_size))));
}

struct Candidate {
    SurfaceFace face;
    Vec3 place{};
    double distance = INFINITY;
};

/// The point nearest to `point` that the faces' surfaces share, by Newton's steps along their tangent planes.
Vec3 junction_of(std::span<const Candidate* const> faces, const Vec3& point) {
    Vec3 place = faces[0]->place;
    for (int step = 0; step < 24; ++step) {
        double curvature = 0;
        for (const Candidate* one : faces) {
            curvature += one->face.curvature_at(place);
        }
        Vec3 move = (point - place) * (1 / (1 + norm(point - place) * curvature));
        std::vector<Vec3> fixed;  // the directions in which the move is settled, at right angles
        for (const Candidate* one : faces) {
            const Vec3 normal = one->face.inward_at(place);
            Vec3 free = normal;
            for (const Vec3& direction : fixed) {
                free = free - direction * dot(free, direction);
            }
            move = move -
                   free * ((one->face.depth_of(place) + dot(normal, move)) / std::max(dot(free, free), 1e-9));
            fixed.push_back(unit(free));
        }
        place = place + move;
    }
    return place;
}

/// An edge or corner of the `near` faces that is nearer than `least`. Its normal lies along the way there.
std::optional<SurfacePoint> nearer_junction(const Scene& scene, std::vector<Candidate> near,
                                            const Vec3& point, double least) {
    constexpr std::size_t most_faces = 12;
    std::ranges::stable_sort(near, {}, &Candidate::distance);
    std::vector<const Candidate*> faces;
    for (const Candidate& one : near) {
        const auto is_same = [&](const Candidate* other) {
            return std::abs(other->face.depth_of(one.place)) < 1e-5 &&
                   dot(other->face.inward_at(one.place), one.face.inward_at(one.place)) > 1 - 1e-6;
        };
        if (faces.size() < most_faces && std::ranges::none_of(faces, is_same)) {
            faces.push_back(&one);
        }
    }
    const double onward = is_tissue(scene, point) ? -1 : 1;
    const double step = 3 * side_step * scene.grid.least_edge();
    std::optional<SurfacePoint> found;
    const auto consider = [&](const std::vector<const Candidate*>& meeting) {
        const Vec3 place = junction_of(meeting, point);
        Vec3 inward{};
        for (const Candidate* one : meeting) {
            inward = inward + one->face.inward_at(place);
        }
        if (const double distance = norm(place - point); distance < least - 1e-6 &&
                                                         is_tissue(scene, place + unit(inward) * step) &&
                                                         !is_tissue(scene, place - unit(inward) * step)) {
            least = distance;
            found = {place, distance > step ? unit(place - point) * onward : unit(inward)};
        }
    };
    for (std::size_t i = 0; i < faces.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            consider({faces[i], faces[j]});
            for (std::size_t k = 0; k < j; ++k) {
                consider({faces[i], faces[j], faces[k]});
            }
        }
    }
    return found;
}

}  // namespace

std::optional<SurfacePoint> nearest_surface(const Scene& scene, const Vec3& point) {
    const double everywhere = norm(point) + std::ranges::max(scene.extent());
    Candidate nearest;
    std::vector<Candidate> near;
    const auto consider = [&](const SurfaceFace& face) {
        if (norm(face.centre - point) > nearest.distance + norm(face.voxel_size)) {
            return false;
        }
        Vec3 place = face.nearest_to(point);
        near.push_back({face, place, norm(place - point)});
        for (int step = 0; step < 3 && !is_exposed(scene, face, place); ++step) {
            place = place + (face.centre - place) * std::array{0.02, 0.4, 1.0}[step];
        }
        // At an edge two faces are equally near; the one that looks towards the point wins.
        const double distance = norm(place - point) - 1e-9 * dot(unit(place - point), face.inward);
        if (distance < nearest.distance && is_exposed(scene, face, place)) {
            nearest = {face, place, distance};
        }
        return false;
    };
    // A cube of growing size, until it holds the sphere through the nearest face found.
    for (double reach = scene.grid.least_edge(); nearest.distance > reach && reach < everywhere;) {
        reach = std::min(nearest.distance, 2 * reach);
        any_surface_face(scene, point, {reach, reach, reach}, consider);
    }
    if (!std::isfinite(nearest.distance)) {
        return std::nullopt;
    }
    if (scene.surfaces != Surfaces::smooth && !scene.volume->is_split()) {
        return SurfacePoint{nearest.place, smoothed_normal(scene, nearest.face, nearest.place)};
    }
    // Planes that were rebuilt from labels do not meet in true edges.
    if (scene.volume->cuts && scene.volume->cuts->widest_gap == 0) {
        if (const std::optional junction = nearer_junction(scene, near, point, nearest.distance)) {
            return junction;
        }
    }
    return SurfacePoint{nearest.place, nearest.face.inward_at(nearest.place)};
}

}  // namespace mcsim
