#pragma once
// The voxels that true surfaces pass through. src/geometry/ makes them.

#include <cstdint>
#include <span>
#include <vector>

#include "scene/quadric.hpp"

namespace mcsim {

namespace kernel {
#include "cl/geometry/cut.h"
}

/// What a cut voxel has of a label other than its centre's.
struct Part {
    std::uint32_t voxel = 0;
    std::uint32_t label = 0;
    float share = 0;  ///< of the voxel's volume
};

struct Cuts {
    /// By voxel. Every cut voxel has at least one, so one of a single label has a part of no volume.
    std::vector<Part> parts;
    std::vector<kernel::Cut> cuts;  ///< beside them: a voxel's is that of its first part
    std::vector<kernel::CutNode> nodes;
    std::vector<std::uint32_t> row_starts;  ///< the first part of each row of voxels along x, and the end
    /// In voxels: planes of neighbouring voxels that are further apart at a face leave a true step.
    float widest_gap = 0;

    std::span<const Part> parts_in_row(std::size_t row) const {
        return {parts.data() + row_starts[row], parts.data() + row_starts[row + 1]};
    }
    std::span<const Part> parts_of(std::size_t voxel, std::size_t row) const;
    std::size_t index_of(const Part& part) const { return &part - parts.data(); }

    /// At a point in the voxel's own coordinates.
    std::uint32_t label_in(const kernel::Cut& cut, const Vec3& point) const;

    /// Its planes, or the surfaces of its tree.
    std::vector<Quadric> surfaces_of(const kernel::Cut& cut) const;
};

}  // namespace mcsim
