#pragma once
// The smooth surface that a sheet of faces stands for, as a quadric for each patch of it.
//
// The true surface passes between the two voxel centres of every face. So it is fitted to the faces, over as
// wide a stretch of the sheet as a quadric still parts those centres rightly: far on a skull, and hardly at
// all in a fold of the cortex. Balls and rods are such quadrics, so nothing shrinks. Only correctly rounded
// arithmetic is used, in a fixed order.

#include "geometry/patch_fit.hpp"

namespace mcsim::geometry {

class SurfaceFits {
public:
    explicit SurfaceFits(const FaceSheets& sheets);

    const PatchFit& of(const VoxelFace& face, std::size_t index) const {
        return by_bar_[bar_of(face)][patches_[index]];
    }

private:
    /// A bar is the voxels that one thread fits: all along x, and so many along y and z.
    static constexpr std::size_t bar_width = 16, bar_height = 8;
    std::size_t bar_of(const VoxelFace& face) const {
        return face.voxel[1] / bar_width + face.voxel[2] / bar_height * bars_along_y_;
    }

    std::size_t bars_along_y_;
    std::vector<std::vector<PatchFit>> by_bar_;
    std::vector<std::uint32_t> patches_;  ///< each face's, within its bar
};

}  // namespace mcsim::geometry
