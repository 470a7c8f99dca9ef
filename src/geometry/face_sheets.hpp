#pragma once
// The faces between voxels of different labels, joined into sheets. A sheet parts two labels, or all tissue
// from label 0. The two sides of a thin layer are different sheets, and so are the flat sides of a box.

#include <cstdint>
#include <span>
#include <vector>

#include "base/zeroed.hpp"
#include "scene/volume.hpp"

namespace mcsim::geometry {

using Voxel = std::array<std::int32_t, 3>;

inline Voxel moved(const Voxel& voxel, int axis, int step) {
    return {voxel[0] + (axis == 0 ? step : 0), voxel[1] + (axis == 1 ? step : 0),
            voxel[2] + (axis == 2 ? step : 0)};
}

inline constexpr std::uint32_t no_face = UINT32_MAX;

struct VoxelFace {
    std::array<std::uint16_t, 3> voxel;  ///< the lower of its two along `axis`
    std::uint8_t axis;
    std::int8_t sign;  ///< of its normal along that axis, which points to the lower label
    /// Across its edges. 0 and 1 are forward and back on the way around the next axis, and 2 and 3 around the
    /// one after. Forward is where the normal turns by the right hand.
    std::array<std::uint32_t, 4> neighbours;

    Voxel lower() const { return {voxel[0], voxel[1], voxel[2]}; }
    /// In fractional indices.
    Vec3 centre() const {
        const auto along = [&](int other) { return voxel[other] + (other == axis ? 1.0 : 0.5); };
        return {along(0), along(1), along(2)};
    }
    bool is_parallel_to(const VoxelFace& other) const { return axis == other.axis && sign == other.sign; }
};

class FaceSheets {
public:
    /// It keeps `labels`, which are the volume's.
    FaceSheets(const std::array<std::uint32_t, 3>& extent, std::span<const std::uint32_t> labels);

    bool holds(const Voxel& voxel) const {
        return static_cast<std::uint32_t>(voxel[0]) < size[0] &&
               static_cast<std::uint32_t>(voxel[1]) < size[1] &&
               static_cast<std::uint32_t>(voxel[2]) < size[2];
    }
    std::size_t index(const Voxel& voxel) const {
        return voxel[0] + size[0] * (voxel[1] + std::size_t{size[1]} * voxel[2]);
    }
    std::uint32_t label(const Voxel& voxel) const { return labels_[index(voxel)]; }

    /// Between a voxel and the next along an axis, which both exist and differ.
    std::uint32_t face_after(const Voxel& voxel, int axis) const;

    std::span<const VoxelFace> in_layer(std::size_t z) const {
        return {faces.data() + layer_starts[z], faces.data() + layer_starts[z + 1]};
    }

    const std::array<std::uint32_t, 3> size;
    std::vector<VoxelFace> faces;           ///< by voxel, and then axis
    std::vector<std::size_t> layer_starts;  ///< and the end

private:
    void find_faces();
    std::uint32_t neighbour_of(const VoxelFace& face, int edge) const;
    bool is_rarer(const Voxel& near, std::uint32_t first, std::uint32_t second) const;
    bool is_crease(std::uint32_t face, int edge) const;

    std::span<const std::uint32_t> labels_;
    Zeroed<std::uint32_t> first_faces_;  ///< of each voxel that has any, within its layer
};

}  // namespace mcsim::geometry
