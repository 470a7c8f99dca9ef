#include <algorithm>

#include "output/mcx_files.hpp"

namespace mcsim {
namespace {

constexpr std::uint32_t detector_bit = 1U << 31;

/// Whether a detector reaches one face of a voxel, given as the box from `low` to `high`.
bool reaches(const Detector& detector, const Vec3& low, const Vec3& high) {
    if (detector.shape == Detector::Shape::disk) {
        Vec3 nearest{};
        for (int axis = 0; axis < 3; ++axis) {
            nearest[axis] = std::clamp(detector.position[axis], low[axis], high[axis]);
        }
        return norm(nearest - detector.position) < detector.radius;
    }
    const Vec3 half = (high - low) * 0.5;
    const auto overlaps = [&](const Vec3& along, double reach) {
        const Vec3 axis = unit(along);
        const double spread = dot(half, {std::abs(axis[0]), std::abs(axis[1]), std::abs(axis[2])});
        return std::abs(dot(low + half - detector.position, axis)) < reach + spread;
    };
    return overlaps(detector.edge_u, norm(detector.edge_u) / 2) &&
           overlaps(detector.edge_v, norm(detector.edge_v) / 2) &&
           overlaps(cross(detector.edge_u, detector.edge_v), detector.radius);
}

bool is_under_detector(const Scene& scene, const std::array<std::int64_t, 3>& voxel) {
    for (int face = 0; face < 6; ++face) {
        const int axis = face % 3;
        const bool upper = face >= 3;
        auto beyond = voxel;
        beyond[axis] += upper ? 1 : -1;
        if (scene.volume->label_at(beyond[0], beyond[1], beyond[2]) != 0) {
            continue;
        }
        Vec3 low{};
        std::ranges::copy(voxel, low.begin());
        Vec3 high = low + Vec3{1, 1, 1};
        low[axis] = high[axis] = upper ? high[axis] : low[axis];
        if (std::ranges::any_of(scene.detectors,
                                [&](const Detector& each) { return reaches(each, low, high); })) {
            return true;
        }
    }
    return false;
}

}  // namespace

Array mask_volume(const Scene& scene) {
    const Volume& volume = *scene.volume;
    Zeroed<std::uint32_t> mask;
    mask.reserve(volume.voxels());
    for (std::int64_t x = 0; x < volume.size[0]; ++x) {
        for (std::int64_t y = 0; y < volume.size[1]; ++y) {
            for (std::int64_t z = 0; z < volume.size[2]; ++z) {
                const std::uint32_t label = volume.label_at(x, y, z);
                mask.push_back(label != 0 && is_under_detector(scene, {x, y, z}) ? label | detector_bit
                                                                                 : label);
            }
        }
    }
    return {std::move(mask), {volume.size[0], volume.size[1], volume.size[2]}, {"x", "y", "z"}, "1"};
}

}  // namespace mcsim
