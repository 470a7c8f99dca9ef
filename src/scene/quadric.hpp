#pragma once

#include <utility>

#include "scene/vec3.hpp"

namespace mcsim {

/// A half space, a ball or an endless cylinder, perhaps stretched along the axes: the points where
/// sum(square x^2) - (axis . x)^2 + slope . x + constant is not above 0. That function is convex.
struct Quadric {
    Vec3 square{}, axis{}, slope{};
    double constant = 0;

    /// Where normal . x is at most `height`.
    static Quadric plane(const Vec3& normal, double height) { return {{}, {}, normal, -height}; }

    /// Within `radius` of a line along a unit vector, or of a point if that is zero.
    static Quadric round(const Vec3& centre, const Vec3& direction, double radius) {
        return Quadric{{1, 1, 1}, direction, {}, -radius * radius}.seen_from(centre * -1, {1, 1, 1});
    }

    bool is_plane() const { return square == Vec3{}; }

    /// The part of the function that is of second degree.
    double curve(const Vec3& x) const { return dot(product(square, x), x) - dot(axis, x) * dot(axis, x); }
    double at(const Vec3& x) const { return curve(x) + dot(slope, x) + constant; }
    Vec3 gradient(const Vec3& x) const { return (product(square, x) - axis * dot(axis, x)) * 2 + slope; }

    /// In the coordinates of a box, which run from -0.5 to 0.5 across it.
    Quadric seen_from(const Vec3& centre, const Vec3& size) const {
        return {product(square, product(size, size)), product(axis, size), product(gradient(centre), size),
                at(centre)};
    }

    /// The most that `curve` reaches where every coordinate is within 1 of 0.
    double most_curve() const {
        const Vec3 a = magnitudes(axis);
        return square[0] + square[1] + square[2] - dot(a, a) + 2 * (a[0] * a[1] + a[1] * a[2] + a[2] * a[0]);
    }

    /// Bounds of the function where every coordinate is within `reach` of 0.
    std::pair<double, double> range(double reach) const {
        const double rise = reach * dot(magnitudes(slope), {1, 1, 1});
        return {constant - rise, constant + rise + reach * reach * most_curve()};
    }
};

}  // namespace mcsim
