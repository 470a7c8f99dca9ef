#include "guide/cell_grid.hpp"

#include <algorithm>

namespace mcsim::guide {

bool CellGrid::holds(const Vec3& position) const {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
        return position[axis] >= low[axis] && position[axis] <= high[axis];
    });
}

VoxelBox VoxelBox::joined(const VoxelBox& other) const {
    VoxelBox both;
    for (int axis = 0; axis < 3; ++axis) {
        both.first[axis] = std::min(first[axis], other.first[axis]);
        both.end[axis] = std::max(end[axis], other.end[axis]);
    }
    return both;
}

CellGrid::CellGrid(const VoxelBox& filled, std::size_t most_cells, Grid of_voxels)
    : box(filled),
      voxels(std::move(of_voxels)),
      low(voxels.position(to_vec3(box.first))),
      high(voxels.position(to_vec3(box.end))) {
    for (double width = voxels.least_edge(); size == 0 || size > most_cells; width *= 1.05) {
        for (int axis = 0; axis < 3; ++axis) {
            const double length = high[axis] - low[axis];
            counts[axis] = std::min(static_cast<std::size_t>(std::ceil(length / width)), box.length(axis));
            widths[axis] = length / static_cast<double>(counts[axis]);
        }
        size = counts[0] * counts[1] * counts[2];
    }
    strides = {1, counts[0] + 2, (counts[0] + 2) * (counts[1] + 2)};
    size = strides[2] * (counts[2] + 2);
}

CellGrid::Between CellGrid::between(int axis, double coordinate) const {
    const double place =
        std::clamp((coordinate - low[axis]) / widths[axis] - 0.5, 0.0, static_cast<double>(counts[axis] - 1));
    return {static_cast<std::size_t>(place), static_cast<float>(place - std::floor(place))};
}

}  // namespace mcsim::guide
