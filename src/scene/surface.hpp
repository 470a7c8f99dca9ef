#pragma once
// The surface of the tissue: the faces of voxels, and the pieces of true surfaces, through which light can
// leave. All is in grid units.

#include <functional>
#include <optional>

#include "scene/scene.hpp"

namespace mcsim {

/// In voxels: a point this far to either side tells what a surface parts.
constexpr double side_step = 4e-4;

/// Between tissue and label 0, or a face of the box that is neither mirror nor cyclic.
struct SurfaceFace {
    Vec3 centre{};
    Vec3 inward{};  ///< of unit length, and along an axis unless it is `within` a voxel
    bool on_box = false;
    Vec3 voxel_size{1, 1, 1};

    /// A true surface, in the own coordinates of its voxel.
    struct Within {
        Quadric surface;
        Vec3 voxel_centre;
    };
    std::optional<Within> within;

    /// Half its extent along each axis.
    Vec3 half_size() const;
    Vec3 nearest_to(const Vec3& point) const;
    // These three are of its surface, continued beyond the voxel, for a point near that.
    Vec3 inward_at(const Vec3& point) const;
    double depth_of(const Vec3& point) const;
    double curvature_at(const Vec3& point) const;
};

using FaceTest = std::function<bool(const SurfaceFace&)>;

/// Whether `test` holds for any face of one voxel. Of the smallest facets, only those under `sought` are sure
/// to be found.
bool any_face_of(const Scene& scene, const std::array<std::int64_t, 3>& voxel, const FaceTest& test,
                 const std::optional<Vec3>& sought = {});

/// Whether `test` holds for any face of the voxels within `reach` of `point` along each axis.
bool any_surface_face(const Scene& scene, const Vec3& point, const Vec3& reach, const FaceTest& test);

/// How far a detector extends from its centre along each axis.
Vec3 reach_of(const Detector& detector);

/// Whether any of the face lies within the detector.
bool touches(const Detector& detector, const SurfaceFace& face);
bool touches_surface(const Scene& scene, const Detector& detector);

struct SurfacePoint {
    Vec3 position{};
    Vec3 inward{};  ///< of unit length, and smoothed over the steps of a surface of voxels
};

/// Nothing if the tissue has no surface.
std::optional<SurfacePoint> nearest_surface(const Scene& scene, const Vec3& point);

/// In grid units, of a source that touches the tissue. It is just outside, so that DoSpecular acts on every
/// face alike.
inline double contact_gap(const Grid& grid) {
    return 1e-3 * grid.longest_edge();
}

}  // namespace mcsim
