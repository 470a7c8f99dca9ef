#include "geometry/mesh.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "scene/limits.hpp"

namespace mcsim::geometry {
namespace {

/// Flat and convex.
using Polygon = std::vector<Vec3>;

/// The part where the plane's function is at most 0. Corners within `slack` of the plane count as on it, and
/// nothing is left unless one is below that.
Polygon clipped(const Polygon& polygon, const Quadric& plane, double slack = 0) {
    Polygon kept;
    bool any_below = false;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Vec3& next = polygon[(i + 1) % polygon.size()];
        const double here = dot(plane.slope, polygon[i]) + plane.constant;
        const double there = dot(plane.slope, next) + plane.constant;
        any_below = any_below || here < -slack;
        if (here <= slack) {
            kept.push_back(polygon[i]);
        }
        if (std::min(here, there) < -slack && std::max(here, there) > slack) {
            kept.push_back(polygon[i] + (next - polygon[i]) * (here / (here - there)));
        }
    }
    return any_below ? kept : Polygon();
}

/// To one slice of voxels and a `reach` around it, which is in its thicknesses.
Polygon within_slice(const Polygon& polygon, const Grid& grid, int axis, std::size_t slice, double reach) {
    Vec3 normal{};
    normal[axis] = 1;
    const double start = grid.position(axis, static_cast<double>(slice));
    const double thickness = grid.thickness(axis, static_cast<std::int64_t>(slice));
    return clipped(clipped(polygon, Quadric::plane(normal, start + thickness * (1 + reach))),
                   Quadric::plane(normal * -1, thickness * reach - start));
}

/// The slices that some points may come near: the first, and the one after the last.
std::pair<std::size_t, std::size_t> slices_near(std::span<const Vec3> points, const Volume& volume,
                                                const Grid& grid, int axis) {
    const auto [low, high] = std::ranges::minmax(points, {}, [&](const Vec3& point) { return point[axis]; });
    const double reach = 2 * margin * (grid.is_uneven() ? (*grid.slices)[axis].thickest : 1);
    const auto slice = [&](double index) {
        return static_cast<std::size_t>(std::clamp<double>(index, 0, volume.size[axis]));
    };
    return {slice(grid.index(axis, low[axis] - reach)), slice(grid.index(axis, high[axis] + reach) + 1)};
}

double area_of(const Polygon& polygon) {
    Vec3 sum{};
    for (std::size_t i = 2; i < polygon.size(); ++i) {
        sum = sum + cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
    }
    return norm(sum) / 2;
}

/// A triangle's piece in one voxel, in that voxel's own coordinates.
struct Facet {
    Polygon polygon;
    Quadric plane;
};

/// Paints one row of voxels along x.
class RowPainter {
public:
    RowPainter(Layer& layer, std::size_t y, std::uint32_t label) : layer_(layer), y_(y), label_(label) {}

    /// `piece` is its part near the row.
    void add(const Triangle& triangle, const Polygon& piece) {
        triangles_.push_back(&triangle);
        const auto [first, end] = slices_near(piece, layer_.volume, layer_.grid, 0);
        for (std::size_t x = first; layer_.is_exact && x < end; ++x) {
            Polygon polygon = piece;
            for (const auto& [axis, slice] : {std::pair(0, x), {1, y_}, {2, layer_.z}}) {
                polygon = within_slice(polygon, layer_.grid, axis, slice, margin);
            }
            for (Vec3& corner : polygon) {
                corner = quotient(corner - centre_of(x), size_of(x));
            }
            if (area_of(polygon) > least_area) {
                const Vec3 normal =
                    unit(product(cross(triangle[1] - triangle[0], triangle[2] - triangle[0]), size_of(x)));
                facets_.resize(layer_.volume.size[0]);
                facets_[x].push_back({polygon, Quadric::plane(normal, dot(normal, polygon[0]))});
            }
        }
    }

    bool paint() {
        // A little off the centres, through which a regular mesh's corners and faces may pass.
        const std::vector<double> crossings =
            crossings_at(centre_of(0) + product(size_of(0), {0, 6.18e-8, 4.14e-8}));
        bool touched = !facets_.empty();
        for (std::size_t x = 0; x < layer_.volume.size[0]; ++x) {
            if (!facets_.empty() && !facets_[x].empty()) {
                layer_.at(x, y_) = partition(x, facets_[x], 0);
            } else if (is_inside(crossings, centre_of(x)[0] + 7.32e-8 * size_of(x)[0])) {
                layer_.at(x, y_) = label_;
                touched = true;
            }
        }
        return touched;
    }

private:
    static constexpr double least_area = 1e-11, slack = 1e-9, step_aside = 1e-6;  // in voxels

    std::array<std::int64_t, 3> voxel_at(std::size_t x) const {
        return {static_cast<std::int64_t>(x), static_cast<std::int64_t>(y_),
                static_cast<std::int64_t>(layer_.z)};
    }
    Vec3 centre_of(std::size_t x) const {
        return layer_.grid.position(to_vec3(voxel_at(x)) + Vec3{0.5, 0.5, 0.5});
    }
    Vec3 size_of(std::size_t x) const { return layer_.grid.voxel_size(voxel_at(x)); }

    std::vector<double> crossings_at(const Vec3& point) const {
        std::vector<double> crossings;
        for (const Triangle* triangle : triangles_) {
            if (const std::optional x = crossing_of(*triangle, point)) {
                crossings.push_back(*x);
            }
        }
        std::ranges::sort(crossings);
        return crossings;
    }

    static bool is_inside(const std::vector<double>& crossings, double x) {
        return (std::ranges::lower_bound(crossings, x) - crossings.begin()) % 2 == 1;
    }

    /// A binary space partition by the facets' planes. A side without facets is all inside or all outside.
    Content partition(std::size_t x, const std::vector<Facet>& facets, std::uint32_t depth) {
        if (facets.size() + depth > limits::surfaces_per_voxel) {
            throw InputError(concat("more than ", limits::surfaces_per_voxel,
                                    " triangles pass through voxel (", x, ", ", y_, ", ", layer_.z,
                                    "); use smaller voxels or a coarser mesh, or check its Scale"));
        }
        const Facet& largest =
            *std::ranges::max_element(facets, {}, [](const Facet& f) { return area_of(f.polygon); });
        const auto side = [&](double sign) {
            const Quadric plane = Quadric::plane(largest.plane.slope * sign, -largest.plane.constant * sign);
            std::vector<Facet> there;
            for (const Facet& facet : facets) {
                if (Polygon piece = clipped(facet.polygon, plane, slack); area_of(piece) > least_area) {
                    there.push_back({std::move(piece), facet.plane});
                }
            }
            if (!there.empty()) {
                return partition(x, there, depth + 1);
            }
            const Vec3 point =
                centre_of(x) + product(middle_of(largest.polygon) - plane.slope * step_aside, size_of(x));
            return is_inside(crossings_at(point), point[0]) ? label_ : layer_.at(x, y_);
        };
        const Content inside = side(1);
        return layer_.divided(largest.plane, inside, side(-1));
    }

    /// Off any line of symmetry.
    static Vec3 middle_of(const Polygon& polygon) {
        Vec3 sum{};
        double total = 0;
        for (std::size_t i = 0; i < polygon.size(); ++i) {
            const double weight = std::sqrt(2.3 + static_cast<double>(i));
            sum = sum + polygon[i] * weight;
            total += weight;
        }
        return sum * (1 / total);
    }

    Layer& layer_;
    std::size_t y_;
    std::uint32_t label_;
    std::vector<const Triangle*> triangles_;
    std::vector<std::vector<Facet>> facets_;  ///< by voxel; empty if there are none
};

}  // namespace

std::optional<double> crossing_of(const Triangle& triangle, const Vec3& point) {
    Vec3 weights{};
    int positive = 0;
    for (int i = 0; i < 3; ++i) {
        const auto [from, to] = std::minmax(triangle[(i + 1) % 3], triangle[(i + 2) % 3]);
        const double side =
            (to[1] - from[1]) * (point[2] - from[2]) - (to[2] - from[2]) * (point[1] - from[1]);
        const bool reversed = &from != &triangle[(i + 1) % 3];
        weights[i] = reversed ? -side : side;
        positive += (side >= 0) != reversed ? 1 : 0;
    }
    const double total = weights[0] + weights[1] + weights[2];
    if (positive % 3 != 0 || total == 0) {
        return std::nullopt;
    }
    return dot(weights, {triangle[0][0], triangle[1][0], triangle[2][0]}) / total;
}

std::vector<std::vector<const Triangle*>> triangles_by_layer(const std::vector<Triangle>& triangles,
                                                             const Volume& volume, const Grid& grid) {
    std::vector<std::vector<const Triangle*>> layers(volume.size[2]);
    for (const Triangle& triangle : triangles) {
        for (auto [z, end] = slices_near(triangle, volume, grid, 2); z < end; ++z) {
            layers[z].push_back(&triangle);
        }
    }
    return layers;
}

bool paint_mesh(Layer& layer, std::span<const Triangle* const> triangles, std::uint32_t label) {
    std::vector<std::optional<RowPainter>> rows(triangles.empty() ? 0 : layer.volume.size[1]);
    for (const Triangle* triangle : triangles) {
        const Polygon in_layer =
            within_slice({triangle->begin(), triangle->end()}, layer.grid, 2, layer.z, 2 * margin);
        if (in_layer.empty()) {
            continue;
        }
        for (auto [y, end] = slices_near(in_layer, layer.volume, layer.grid, 1); y < end; ++y) {
            if (const Polygon in_row = within_slice(in_layer, layer.grid, 1, y, 2 * margin);
                !in_row.empty()) {
                (rows[y] ? *rows[y] : rows[y].emplace(layer, y, label)).add(*triangle, in_row);
            }
        }
    }
    bool touched = false;
    for (std::optional<RowPainter>& row : rows) {
        touched = (row && row->paint()) || touched;
    }
    return touched;
}

}  // namespace mcsim::geometry
