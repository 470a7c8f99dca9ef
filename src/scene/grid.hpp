#pragma once
// How the voxel grid lies in space: every conversion between grid units and physical ones.
//
// Optodes, the kernel and the tallies all use grid units. A length is then in the edges of a voxel if those
// are cubes, and otherwise in mm. Positions count from the volume's corner, and a time is the distance that
// light covers in vacuum.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "scene/vec3.hpp"

namespace mcsim {

inline constexpr double light_speed_mm_per_s = 299'792'458'000.0;

/// Rows of a 3 x 4 matrix that takes a voxel's whole indices (i, j, k, 1) to its centre in mm, as in NIfTI.
using Frame = std::array<Vec4, 3>;

/// The slices of an uneven grid along one axis. The first and the last go on outside, so one stands for all.
struct Slices {
    explicit Slices(std::vector<double> sizes);

    std::vector<double> thicknesses;  ///< mm
    std::vector<double> starts;       ///< of each
    double thinnest, thickest;
};

struct Grid {
    double spacing_mm = 1;       ///< the grid unit: the edge of a cube, or 1 if the grid is uneven
    std::optional<Frame> frame;  ///< from the volume's file; without it the corner is at (0, 0, 0) mm
    std::shared_ptr<const std::vector<Slices>> slices;  ///< along x, y and z; null if the voxels are cubes

    bool is_uneven() const { return slices != nullptr; }
    /// Whether the slices of some axis differ.
    bool is_graded() const;

    /// Of a slice, in grid units.
    double thickness(int axis, std::int64_t slice) const;
    Vec3 voxel_size(const std::array<std::int64_t, 3>& voxel) const;
    /// In grid units.
    double volume_of(const std::array<std::int64_t, 3>& voxel) const {
        return is_uneven() ? thickness(0, voxel[0]) * thickness(1, voxel[1]) * thickness(2, voxel[2]) : 1;
    }
    double least_edge() const;
    double longest_edge() const;

    /// From fractional indices, in which voxel i fills [i, i + 1), to grid units, and back.
    double position(int axis, double place) const;
    double index(int axis, double coordinate) const;
    Vec3 position(const Vec3& places) const;
    Vec3 indices(const Vec3& point) const;

    double mm(double length) const { return length * spacing_mm; }
    double from_mm(double length_mm) const { return length_mm / spacing_mm; }

    /// A coefficient such as mua, from 1/mm to grid units, and back.
    double per_voxel(double coefficient) const { return coefficient * spacing_mm; }
    double per_mm(double coefficient) const { return coefficient / spacing_mm; }
    /// In 1/mm, from a limit for the longest edge of a voxel.
    double most_coefficient(double per_edge) const { return per_mm(per_edge / longest_edge()); }

    double seconds(double time) const { return time * spacing_mm / light_speed_mm_per_s; }
    double time_per_second() const { return light_speed_mm_per_s / spacing_mm; }

    /// Of a cube of one grid unit.
    double face_area_mm2() const { return spacing_mm * spacing_mm; }
    double voxel_volume_mm3() const { return face_area_mm2() * spacing_mm; }

    /// A position in the volume's own frame.
    Vec3 to_mm(const Vec3& point) const {
        if (!frame) {
            return point * spacing_mm;
        }
        const Vec3 centred = indices(point) - Vec3{0.5, 0.5, 0.5};
        const auto row = [&](int axis) { return dot(xyz((*frame)[axis]), centred) + (*frame)[axis][3]; };
        return {row(0), row(1), row(2)};
    }

    /// A direction as a unit vector in that frame.
    Vec3 direction_in_frame(const Vec3& direction) const { return unit(to_mm(direction) - to_mm({})); }
    /// Whether that frame's axes are not the grid's.
    bool is_turned() const {
        return norm(direction_in_frame({1, 0, 0}) - Vec3{1, 0, 0}) > 1e-5 ||
               norm(direction_in_frame({0, 1, 0}) - Vec3{0, 1, 0}) > 1e-5 || is_mirrored();
    }
    /// Whether they have the other hand.
    bool is_mirrored() const {
        return frame && dot(cross(xyz((*frame)[0]), xyz((*frame)[1])), xyz((*frame)[2])) < 0;
    }
};

}  // namespace mcsim
