#include "scene/surface.hpp"

#include <algorithm>

namespace mcsim {
namespace {

/// Of a rectangle's slab.
std::array<Vec3, 3> half_extents(const Detector& detector) {
    return {detector.edge_u * 0.5, detector.edge_v * 0.5,
            unit(cross(detector.edge_u, detector.edge_v)) * detector.radius};
}

using Index = std::array<std::int64_t, 3>;

/// In a voxel's own coordinates: a point of the surface near `point`, as far as the voxel holds one.
Vec3 onto(const Quadric& surface, Vec3 point, const Vec3& voxel_size) {
    for (int step = 0; step < 6; ++step) {
        const Vec3 gradient = surface.gradient(point);
        const Vec3 way = quotient(gradient, product(voxel_size, voxel_size));
        point = point - way * (surface.at(point) / std::max(dot(way, gradient), 1e-30));
        for (double& coordinate : point) {
            coordinate = std::clamp(coordinate, -0.5, 0.5);
        }
    }
    return point;
}

/// Along a normal that is in a voxel's own coordinates: 1 if tissue lies ahead of a point and none behind, -1
/// the other way round, and else 0.
int tissue_side(const Volume& volume, const Vec3& indices, const Vec3& normal) {
    const auto is_tissue = [&](double step) {
        return volume.label_at_point(indices + normal * step) != 0 ? 1 : 0;
    };
    return is_tissue(side_step) - is_tissue(-side_step);
}

bool any_true_surface(const Scene& scene, const Index& voxel, const kernel::Cut& cut, const FaceTest& test,
                      const std::optional<Vec3>& sought) {
    const Vec3 middle = to_vec3(voxel) + Vec3{0.5, 0.5, 0.5};
    const Vec3 size = scene.grid.voxel_size(voxel);
    return std::ranges::any_of(scene.volume->cuts->surfaces_of(cut), [&](const Quadric& surface) {
        // Other surfaces may hide most of this one, so it is tried from the corners and the point sought too.
        for (int start = 0; start < (sought ? 10 : 9); ++start) {
            const auto side = [&](int bit) { return start == 0 ? 0 : (start >> bit & 1) != 0 ? 0.4 : -0.4; };
            const Vec3 point = onto(surface,
                                    start < 9 ? Vec3{side(0), side(1), side(2)}
                                              : quotient(*sought - scene.grid.position(middle), size),
                                    size);
            const Vec3 normal = unit(surface.gradient(point));
            if (const int sign = tissue_side(*scene.volume, middle + point, normal); sign != 0) {
                return test({scene.grid.position(middle + point),
                             unit(quotient(normal, size)) * sign,
                             false,
                             size,
                             {{surface, scene.grid.position(middle)}}});
            }
        }
        return false;
    });
}

}  // namespace

bool any_face_of(const Scene& scene, const Index& voxel, const FaceTest& test,
                 const std::optional<Vec3>& sought) {
    const Volume& volume = *scene.volume;
    const auto parts_at = [&](const Index& at) { return volume.parts_of(volume.index(at[0], at[1], at[2])); };
    const std::span parts = parts_at(voxel);
    const bool is_tissue = volume.label_at(voxel[0], voxel[1], voxel[2]) != 0;
    if (!is_tissue && parts.empty()) {
        return false;
    }
    if ((!is_tissue || std::ranges::count(parts, 0, &Part::label) > 0) &&
        any_true_surface(scene, voxel, volume.cuts->cuts[volume.cuts->index_of(parts[0])], test, sought)) {
        return true;
    }
    for (int side = 0; side < 6; ++side) {
        const int axis = side % 3;
        Vec3 inward{};
        inward[axis] = side < 3 ? 1 : -1;
        Index next = voxel;
        next[axis] += side < 3 ? -1 : 1;
        const Vec3 indices = (to_vec3(voxel) + to_vec3(next) + Vec3{1, 1, 1}) * 0.5;
        // A surface may hide the face's centre, and leave the part under the point sought.
        Vec3 beneath = sought && volume.cuts ? scene.grid.indices(*sought) : indices;
        for (int other = 0; other < 3; ++other) {
            const double reach = other == axis ? 0 : 0.499;
            beneath[other] = std::clamp(beneath[other], indices[other] - reach, indices[other] + reach);
        }
        if (axis == volume.flat_axis() || (volume.cuts ? tissue_side(volume, indices, inward) != 1 &&
                                                             tissue_side(volume, beneath, inward) != 1
                                                       : volume.label_at(next[0], next[1], next[2]) != 0)) {
            continue;
        }
        const bool on_box = next[axis] < 0 || next[axis] >= volume.size[axis];
        const Face kind = scene.boundaries.faces[side];
        const bool is_gap = !on_box && !parts.empty() && (volume.cuts->widest_gap > 0 || volume.is_split()) &&
                            !parts_at(next).empty();
        if (!is_gap && !(on_box && (kind == Face::mirror || kind == Face::cyclic)) &&
            test({scene.grid.position(indices), inward, on_box, scene.grid.voxel_size(voxel)})) {
            return true;
        }
    }
    return false;
}

Vec3 SurfaceFace::half_size() const {
    const auto half = [&](int axis) { return within || inward[axis] == 0 ? voxel_size[axis] / 2 : 0; };
    return {half(0), half(1), half(2)};
}

Vec3 SurfaceFace::inward_at(const Vec3& point) const {
    if (!within) {
        return inward;
    }
    const Vec3 own = quotient(point - within->voxel_centre, voxel_size);
    const Vec3 normal = unit(quotient(within->surface.gradient(own), voxel_size));
    return normal * (dot(normal, inward) < 0 ? -1 : 1) + Vec3{};
}

double SurfaceFace::depth_of(const Vec3& point) const {
    if (!within) {
        return dot(point - centre, inward);
    }
    const Vec3 own = quotient(point - within->voxel_centre, voxel_size);
    return within->surface.at(own) /
           dot(quotient(within->surface.gradient(own), voxel_size), inward_at(point));
}

double SurfaceFace::curvature_at(const Vec3& point) const {
    if (!within) {
        return 0;
    }
    const Vec3 gradient = within->surface.gradient(quotient(point - within->voxel_centre, voxel_size));
    return 2 * std::ranges::max(quotient(within->surface.square, product(voxel_size, voxel_size))) /
           std::max(norm(quotient(gradient, voxel_size)), 1e-30);
}

Vec3 SurfaceFace::nearest_to(const Vec3& point) const {
    if (within) {
        // Steps along the tangent plane, which are shorter where the surface curves away.
        const Quadric& surface = within->surface;
        Vec3 nearest = centre;
        for (int step = 0; step < 4; ++step) {
            const Vec3 own = quotient(nearest - within->voxel_centre, voxel_size);
            const Vec3 gradient = quotient(surface.gradient(own), voxel_size);
            const double height = dot(point - nearest, unit(gradient));
            const double curvature = curvature_at(nearest);
            const Vec3 move =
                (point - nearest - unit(gradient) * height) * (1 / std::max(1 + height * curvature, 0.1));
            nearest = within->voxel_centre +
                      product(onto(surface, own + quotient(move, voxel_size), voxel_size), voxel_size);
        }
        return nearest;
    }
    const Vec3 low = centre - half_size();
    const Vec3 high = centre + half_size();
    return {std::clamp(point[0], low[0], high[0]), std::clamp(point[1], low[1], high[1]),
            std::clamp(point[2], low[2], high[2])};
}

bool touches(const Detector& detector, const SurfaceFace& face) {
    if (detector.shape == Detector::Shape::disk) {
        const double furthest = norm(magnitudes(face.centre - detector.position) + face.half_size());
        return furthest > detector.inner_radius &&
               norm(face.nearest_to(detector.position) - detector.position) < detector.radius;
    }
    // The face must overlap the rectangle's slab when seen along each of the slab's own axes.
    return std::ranges::all_of(half_extents(detector), [&](const Vec3& half) {
        return std::abs(dot(face.centre - detector.position, unit(half))) <
               norm(half) + dot(face.half_size(), magnitudes(unit(half)));
    });
}

Vec3 reach_of(const Detector& detector) {
    const auto halves = half_extents(detector);
    return detector.shape == Detector::Shape::disk
               ? Vec3{1, 1, 1} * detector.radius
               : magnitudes(halves[0]) + magnitudes(halves[1]) + magnitudes(halves[2]);
}

bool touches_surface(const Scene& scene, const Detector& detector) {
    return any_surface_face(scene, detector.position, reach_of(detector),
                            [&](const SurfaceFace& face) { return touches(detector, face); });
}

bool any_surface_face(const Scene& scene, const Vec3& point, const Vec3& reach, const FaceTest& test) {
    const Volume& volume = *scene.volume;
    Index begin{};
    Index end{};
    for (int axis = 0; axis < 3; ++axis) {
        const double extent = volume.size[axis];
        begin[axis] = static_cast<std::int64_t>(
            std::clamp(scene.grid.index(axis, point[axis] - reach[axis]) - 1, 0.0, extent));
        end[axis] = static_cast<std::int64_t>(
            std::clamp(scene.grid.index(axis, point[axis] + reach[axis]) + 1, 0.0, extent));
    }
    for (std::int64_t z = begin[2]; z < end[2]; ++z) {
        for (std::int64_t y = begin[1]; y < end[1]; ++y) {
            for (std::int64_t x = begin[0]; x < end[0]; ++x) {
                if (any_face_of(scene, {x, y, z}, test, point)) {
                    return true;
                }
            }
        }
    }
    return false;
}

}  // namespace mcsim
