#include "engine/detector_filter.hpp"

#include <algorithm>
#include <cmath>

#include "kernel/padded_grid.hpp"

namespace mcsim {
namespace {

/// Of the padded grid, from `first` to `last` along each axis.
struct VoxelBlock {
    std::array<std::int64_t, 3> first{}, last{};

    std::int64_t voxels() const {
        return (last[0] - first[0] + 1) * (last[1] - first[1] + 1) * (last[2] - first[2] + 1);
    }
};

VoxelBlock block_around(const Scene& scene, const Detector& detector) {
    const bool is_rectangle = detector.shape == Detector::Shape::rectangle;
    const double half_edges = is_rectangle ? (norm(detector.edge_u) + norm(detector.edge_v)) / 2 : 0;
    // The kernel's positions are floats.
    const double reach = 1.001 * (detector.radius + half_edges) + 1e-5 * norm(detector.position);
    VoxelBlock block;
    for (int axis = 0; axis < 3; ++axis) {
        const auto slice_at = [&](double side) {
            const double place = scene.grid.index(axis, detector.position[axis] + side * reach) + side * 0.01;
            return static_cast<std::int64_t>(
                std::clamp<double>(std::floor(place), -1, scene.volume->size[axis]));
        };
        block.first[axis] = slice_at(-1);
        block.last[axis] = slice_at(1);
    }
    return block;
}

}  // namespace

std::vector<std::uint32_t> detector_filter(const Scene& scene) {
    const PaddedGrid grid(*scene.volume);
    std::vector<std::uint32_t> words(FILTER_WORDS);
    std::int64_t room = 2 * 32 * FILTER_WORDS;  // with more voxels, nearly every bit is set
    for (const Detector& detector : scene.detectors) {
        const VoxelBlock block = block_around(scene, detector);
        room -= block.voxels();
        if (room < 0) {
            std::ranges::fill(words, UINT32_MAX);
            break;
        }
        for (std::int64_t z = block.first[2]; z <= block.last[2]; ++z) {
            for (std::int64_t y = block.first[1]; y <= block.last[1]; ++y) {
                for (std::int64_t x = block.first[0]; x <= block.last[0]; ++x) {
                    const std::size_t voxel = grid.index(x, y, z);
                    words[voxel / 32 % FILTER_WORDS] |= 1U << voxel % 32;
                }
            }
        }
    }
    return words;
}

}  // namespace mcsim
