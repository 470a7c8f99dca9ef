#pragma once

#include <array>
#include <cmath>
#include <utility>

namespace mcsim {

using Vec3 = std::array<double, 3>;
using Vec4 = std::array<double, 4>;

inline Vec3 operator+(const Vec3& a, const Vec3& b) {
    return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
inline Vec3 operator-(const Vec3& a, const Vec3& b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
inline Vec3 operator*(const Vec3& a, double factor) {
    return {a[0] * factor, a[1] * factor, a[2] * factor};
}
/// Axis by axis.
inline Vec3 product(const Vec3& a, const Vec3& b) {
    return {a[0] * b[0], a[1] * b[1], a[2] * b[2]};
}
inline Vec3 quotient(const Vec3& a, const Vec3& b) {
    return {a[0] / b[0], a[1] / b[1], a[2] / b[2]};
}
inline Vec3 magnitudes(const Vec3& a) {
    return {std::abs(a[0]), std::abs(a[1]), std::abs(a[2])};
}
inline double dot(const Vec3& a, const Vec3& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
inline Vec3 cross(const Vec3& a, const Vec3& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
inline double norm(const Vec3& a) {
    return std::sqrt(dot(a, a));
}
/// The zero vector stays zero.
inline Vec3 unit(const Vec3& a) {
    const double length = norm(a);
    return length > 0 ? Vec3{a[0] / length, a[1] / length, a[2] / length} : a;
}
/// A unit vector without a tilt from z that is only rounding, which would choose its meridian.
inline Vec3 straightened(const Vec3& d) {
    return std::hypot(d[0], d[1]) < 1e-6 && d[2] != 0 ? Vec3{0, 0, std::copysign(1.0, d[2])} : d;
}
/// MCX's frame for offsets across a beam along the unit vector `d`. The first axis is the meridian's: towards
/// a growing angle from +z, and x along z itself.
inline std::pair<Vec3, Vec3> beam_frame(const Vec3& d) {
    const double sideways = d[0] * d[0] + d[1] * d[1];
    if (sideways < 1e-20) {
        return {{1, 0, 0}, {0, 1, 0}};
    }
    return {unit({d[0] * d[2], d[1] * d[2], -sideways}), unit({-d[1], d[0], 0})};
}
template <class Number>
Vec3 to_vec3(const std::array<Number, 3>& a) {
    return {static_cast<double>(a[0]), static_cast<double>(a[1]), static_cast<double>(a[2])};
}
inline Vec3 xyz(const Vec4& a) {
    return {a[0], a[1], a[2]};
}

}  // namespace mcsim
