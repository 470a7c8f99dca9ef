#pragma once
// The smooth surface that a sheet of faces stands for, as a quadric for each patch of a few faces.
//
// The true surface passes between the two centres of every face. So it is fitted to the faces' centres by
// least squares, over as wide a stretch of the sheet as that fit still parts the voxels' centres rightly. The
// fit has curvature, so it shrinks nothing. Only correctly rounded arithmetic is used, in a fixed order.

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
    std::array<Vec3, 3> frame{};  ///< two tangents and the normal
    /// The surface's height is these times 1, u, v, u^2 + v^2 + height^2, u^2 - v^2 and u v.
    std::array<double, 6> terms{};
};

struct SurfaceFits {
    explicit SurfaceFits(const FaceSheets& sheets);

    const PatchFit& of(const VoxelFace& face, std::size_t index) const {
        return by_slab[face.voxel[2] / 2][patches[index]];
    }

    std::vector<std::vector<PatchFit>> by_slab;  ///< of two layers
    std::vector<std::uint32_t> patches;          ///< each face's, within its slab
};

}  // namespace mcsim::geometry
