#pragma once
// Fitting one quadric to the faces around a point.

#include "geometry/face_sheets.hpp"

namespace mcsim::geometry {

struct PatchFit {
    /// In fractional indices. The function rises towards the lower label.
    struct Value {
        double level;
        Vec3 gradient;
    };
    /// With the mean over a voxel of the curved part, so that a plane from this cuts off the right volume.
    Value at(const Vec3& point) const;

    bool fits = false;  ///< false where the faces are too few or too ragged: they then stay as they are
    Vec3 centre{};
    std::array<Vec3, 3> frame{};  ///< two tangents and the normal, for the coordinates u, v and h
    /// On the surface, h is these times 1, u, v, u^2 + v^2 + h^2, u^2 - v^2 and u v, plus `rounding` h^2.
    std::array<double, 6> terms{};
    double rounding = 0;
};

struct FaceSample {
    Vec3 offset;  ///< of its centre from the patch's
    int axis, sign;
    double weight;
};

/// In voxels, how far a fit puts the voxels' centres on the wrong side.
double wrong_by(const PatchFit& fit, const FaceSample& face);

/// By least squares. `fits` is set unless the faces close around a blob.
PatchFit fit_patch(const Vec3& centre, std::span<const FaceSample> faces);

/// Goes on from there towards the middle of all that the faces allow, which for a clean surface is several
/// times nearer to the truth.
void refine(PatchFit& fit, std::span<const FaceSample> faces);

/// The rms of `wrong_by`.
double misfit_of(const PatchFit& fit, std::span<const FaceSample> faces);

}  // namespace mcsim::geometry
